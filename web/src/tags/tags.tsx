import { Anchor, Card, Group, Menu, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useInputState } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Merge, Pencil, Search, Tags as TagsIcon, Trash2 } from "lucide-react";
import { Link } from "react-router";
import { api, client, PAGED, type Schemas } from "../api/client.ts";
import { tagPage } from "../api/feeds.ts";
import { type Closable, Confirm, Dialog, Overflow } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { More, Page } from "../parts/layout.tsx";
import { TagPicker, TYPING_MS } from "../parts/pickers.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { counted } from "../parts/wording.ts";

const byName = (tag: string) => ({ params: { path: { tag } } });

export function Tags() {
  const [typed, setTyped] = useInputState("");
  const [q] = useDebouncedValue(typed.trim(), TYPING_MS);
  const params = { query: { q, limit: 120 } };
  const query = api.useInfiniteQuery(
    "get",
    "/tags",
    { params },
    { ...PAGED, placeholderData: keepPreviousData, meta: { follows: "any" } },
  );
  const finder = (
    <TextInput
      aria-label="Find a tag"
      placeholder="Find a tag"
      leftSection={<Search />}
      value={typed}
      onChange={setTyped}
    />
  );

  return (
    <Page title="Tags" actions={finder}>
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.total === 0 ? (
            <Empty Icon={TagsIcon} title={q ? "No such tag" : "No tags yet"}>
              Add a tag on an item’s page. With a model connected, items are tagged as they are read.
            </Empty>
          ) : (
            <SimpleGrid cols={{ base: 1, xs: 2, md: 3, lg: 4 }} spacing="xs">
              {pages.flatMap(({ tags }) => tags.map((tag) => <Tag key={tag.id} {...tag} />))}
            </SimpleGrid>
          )
        }
      </Loaded>
      <More of={query} />
    </Page>
  );
}

function Tag({ name, count }: Schemas["Tag"]) {
  const open = useDialog();
  const confirmDelete = (close: () => void) => (
    <Confirm
      title={`Delete “${name}”?`}
      verb="Delete"
      action={() => client.DELETE("/tags/{tag}", byName(name))}
      onClose={close}
    >
      It is taken off {counted(count, "item")}. The items stay.
    </Confirm>
  );
  return (
    <Card py="xs" pr="xs">
      <Group gap="xs" wrap="nowrap">
        <Anchor component={Link} to={tagPage(name)} c="inherit" size="sm" fw={550} flex={1} truncate>
          {name}
        </Anchor>
        <Text size="sm" c="dimmed">
          {count.toLocaleString()}
        </Text>
        <Overflow of={name}>
          <Menu.Item leftSection={<Pencil />} onClick={() => open((close) => <Rename tag={name} onClose={close} />)}>
            Rename
          </Menu.Item>
          <Menu.Item leftSection={<Merge />} onClick={() => open((close) => <MergeInto tag={name} onClose={close} />)}>
            Merge into another
          </Menu.Item>
          <Menu.Item color="red" leftSection={<Trash2 />} onClick={() => open(confirmDelete)}>
            Delete
          </Menu.Item>
        </Overflow>
      </Group>
    </Card>
  );
}

function Rename({ tag, onClose }: Closable & { tag: string }) {
  const [name, setName] = useInputState(tag);
  const rename = () => client.PATCH("/tags/{tag}", { ...byName(tag), body: { name } });
  return (
    <Dialog title={`Rename “${tag}”`} verb="Rename" action={rename} onClose={onClose}>
      <TextInput
        label="Name"
        description="If another tag has this name, the two become one."
        required
        data-autofocus
        value={name}
        onChange={setName}
      />
    </Dialog>
  );
}

function MergeInto({ tag, onClose }: Closable & { tag: string }) {
  const [into, setInto] = useInputState("");
  const merge = () => client.POST("/tags/{tag}/merge", { ...byName(tag), body: { into } });
  return (
    <Dialog title={`Merge “${tag}”`} verb="Merge" action={merge} onClose={onClose}>
      <TagPicker
        label="Into"
        description={`Its items are filed under this tag, and “${tag}” is removed.`}
        required
        data-autofocus
        value={into}
        onChange={setInto}
      />
    </Dialog>
  );
}
