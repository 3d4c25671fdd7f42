import { Autocomplete, type AutocompleteProps, MultiSelect, TagsInput, type TagsInputProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId } from "../api/client.ts";

export const TYPING_MS = 150;
const OFFERED = 8;

function useTagNames(typed: string): string[] {
  const [q] = useDebouncedValue(typed.trim(), TYPING_MS);
  const params = { query: { q: q || undefined, limit: OFFERED } };
  const { data } = api.useQuery("get", "/tags", { params }, { placeholderData: keepPreviousData });
  return data?.tags.map(({ name }) => name) ?? [];
}

export const TagPicker = (props: AutocompleteProps & { value: string }) => (
  <Autocomplete data={useTagNames(props.value)} {...props} />
);

export function TagsPicker(props: TagsInputProps) {
  const [typed, setTyped] = useState("");
  return <TagsInput data={useTagNames(typed)} searchValue={typed} onSearchChange={setTyped} {...props} />;
}

interface FeedsPickerProps {
  label: string;
  value: number[];
  onChange: (ids: number[]) => void;
  except?: number;
  focused?: boolean;
}

export function FeedsPicker({ label, value, onChange, except, focused }: FeedsPickerProps) {
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed.trim(), TYPING_MS);
  const params = { query: { q, limit: OFFERED, meaning: "false" } };
  const found = api.useQuery("get", "/search", { params }, { enabled: q !== "", placeholderData: keepPreviousData });
  const chosen = useQueries({ queries: value.map((id) => api.queryOptions("get", "/feeds/{id}", byId(id))) });
  const titles = new Map([
    ...value.map((id, index) => [id, chosen[index]?.data?.title ?? `Item ${id}`] as const),
    ...(found.data?.results ?? []).map(({ feed_id, title }) => [feed_id, title] as const),
  ]);
  if (except) titles.delete(except);

  return (
    <MultiSelect
      label={label}
      placeholder="Search the catalog"
      data={[...titles].map(([id, title]) => ({ value: String(id), label: title }))}
      value={value.map(String)}
      onChange={(ids) => onChange(ids.map(Number))}
      searchable
      dropdownOpened={typed.trim() !== ""}
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      hidePickedOptions
      nothingFoundMessage={q && found.data && "Nothing found"}
      data-autofocus={focused}
    />
  );
}
