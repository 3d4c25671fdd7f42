import { Button, Combobox, Group, Popover, Text, useCombobox } from "@mantine/core";
import { ChevronDown, X } from "lucide-react";
import mime from "mime";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { messageOf } from "../api/queries.ts";
import { kindOf } from "../parts/kinds.tsx";
import { day } from "../parts/wording.ts";
import { Dates } from "./dates.tsx";
import { useChange, useCounts, useFilter } from "./filter.ts";

function nameOf(facet: string, value: string): string {
  if (facet === "from" || facet === "to")
    return `${facet === "to" ? "Until" : "From"} ${Date.parse(value) ? day(value) : value}`;
  if (facet === "type") return kindOf({ type: value, mime: null }).name;
  if (facet !== "mime") return value;
  const { name } = kindOf({ mime: value });
  const format = mime.getExtension(value)?.toUpperCase().replace("MPGA", "MP3");
  return format && format !== name ? `${name} (${format})` : name;
}

const OPENER = { variant: "default", size: "xs", rightSection: <ChevronDown /> };

function FacetMenu({ facet, name }: { facet: "mime" | "tag" | "resource"; name: string }) {
  const [typed, setTyped] = useState("");
  const change = useChange();
  const chosen = useSearchParams()[0].getAll(facet);
  const combobox = useCombobox({
    onDropdownOpen: () => combobox.focusSearchInput(),
    onDropdownClose: () => setTyped(""),
  });
  // Tags narrow each other. Of the rest, one takes the place of another.
  const { data, error } = useCounts(combobox.dropdownOpened, facet === "tag" ? {} : { [facet]: undefined });
  const options = (data?.[facet] ?? [])
    .map(({ value, count }) => ({ value, count, name: nameOf(facet, value) }))
    .filter(
      ({ value, name }) => !chosen.includes(value) && `${name} ${value}`.toLowerCase().includes(typed.toLowerCase()),
    );

  function choose(value: string) {
    change((params) => (facet === "tag" ? params.append(facet, value) : params.set(facet, value)));
    combobox.closeDropdown();
    combobox.focusTarget();
  }

  return (
    <Combobox
      store={combobox}
      width={280}
      position="bottom-start"
      shadow="md"
      keepMounted={false}
      onOptionSubmit={choose}
    >
      <Combobox.Target withAriaAttributes={false}>
        <Button {...OPENER} aria-expanded={combobox.dropdownOpened} onClick={() => combobox.toggleDropdown()}>
          {name}
        </Button>
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Search
          aria-label={name}
          placeholder="Find"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Combobox.Options mah={320} style={{ overflowY: "auto" }} aria-label={name} tabIndex={0}>
          {options.map(({ value, name, count }) => (
            <Combobox.Option key={value} value={value} title={value}>
              <Group justify="space-between" wrap="nowrap">
                <Text inherit truncate>
                  {name}
                </Text>
                {count.toLocaleString()}
              </Group>
            </Combobox.Option>
          ))}
        </Combobox.Options>
        {options.length === 0 && (
          <Combobox.Empty>{error ? messageOf(error) : data ? "None" : "Counting…"}</Combobox.Empty>
        )}
      </Combobox.Dropdown>
    </Combobox>
  );
}

export function Filters() {
  const { q, tag, ...single } = useFilter();
  const change = useChange();
  const chosen = [...Object.entries(single), ...tag.map((name) => ["tag", name] as const)];
  return (
    <Group gap={6} role="group" aria-label="Filters">
      <FacetMenu facet="mime" name="Type" />
      <FacetMenu facet="tag" name="Tag" />
      <FacetMenu facet="resource" name="Source" />
      <Popover width={320} position="bottom-start" shadow="md" trapFocus returnFocus>
        <Popover.Target>
          <Button {...OPENER}>Date</Button>
        </Popover.Target>
        <Popover.Dropdown>
          <Dates />
        </Popover.Dropdown>
      </Popover>
      {chosen.map(
        ([facet, value]) =>
          value && (
            <Button
              key={`${facet} ${value}`}
              variant="light"
              size="xs"
              rightSection={<X />}
              aria-label={`Remove the filter ${nameOf(facet, value)}`}
              onClick={() => change((params) => params.delete(facet, value))}
            >
              {nameOf(facet, value)}
            </Button>
          ),
      )}
    </Group>
  );
}
