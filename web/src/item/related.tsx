import { ActionIcon, Button, CloseButton, Group } from "@mantine/core";
import { Plus } from "lucide-react";
import mime from "mime";
import { useState } from "react";
import { api, byId, client, type Feed, PAGED } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { type Closable, Dialog } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { FeedById, FeedLink } from "../parts/feed-link.tsx";
import { More, Panel } from "../parts/layout.tsx";
import { FeedsPicker } from "../parts/pickers.tsx";
import { Aside, Problem } from "../parts/states.tsx";

const FIRST_CHILDREN = 10;

export function Family({ parent_id, children }: Feed) {
  const [count, setCount] = useState(FIRST_CHILDREN);
  return (
    <>
      {parent_id && (
        <Panel title="Part of">
          <FeedById id={parent_id} />
        </Panel>
      )}
      {children.length > 0 && (
        <Panel title={`Inside it (${children.length.toLocaleString()})`}>
          {children.slice(0, count).map(({ id, key }) => (
            <FeedLink key={id} id={id} title={key} mime={mime.getType(key)} />
          ))}
          {children.length > count && (
            <Button variant="subtle" size="xs" onClick={() => setCount(4 * count)}>
              Show more
            </Button>
          )}
        </Panel>
      )}
    </>
  );
}

export function Connections({ id, parent_id }: Feed) {
  const open = useDialog();
  const params = { query: { connected_to: id } };
  const query = api.useInfiniteQuery("get", "/feeds", { params }, { ...PAGED, meta: { follows: id } });
  const disconnect = useAction((other: number) =>
    client.DELETE("/feeds/{id}/connections/{other}", { params: { path: { id, other } } }),
  );
  const feeds = query.data?.pages
    .flatMap((page) => page.feeds)
    .filter(
      (other) => !["xixo:tag", "xixo:mime"].includes(other.type) && other.id !== parent_id && other.parent_id !== id,
    );

  const connect = (
    <ActionIcon
      size="sm"
      aria-label="Connect to another item"
      onClick={() => open((close) => <Connect id={id} onClose={close} />)}
    >
      <Plus />
    </ActionIcon>
  );
  return (
    <Panel title="Connections" actions={connect}>
      {feeds?.length === 0 && <Aside>Connect it to what it belongs with.</Aside>}
      {feeds?.map(({ id, title, type, mime }) => (
        <Group key={id} justify="space-between" wrap="nowrap">
          <FeedLink {...{ id, title, type, mime }} />
          <CloseButton size="sm" aria-label={`Disconnect ${title}`} onClick={() => disconnect.mutate(id)} />
        </Group>
      ))}
      <Problem error={query.error} />
      <More of={query} />
    </Panel>
  );
}

function Connect({ id, onClose }: Closable & { id: number }) {
  const [feeds, setFeeds] = useState<number[]>([]);
  async function connect() {
    if (feeds.length > 0) await client.POST("/feeds/{id}/connections", { ...byId(id), body: { feeds } });
  }
  return (
    <Dialog title="Connect to other items" verb="Connect" action={connect} onClose={onClose}>
      <FeedsPicker label="Items" value={feeds} onChange={setFeeds} except={id} focused />
    </Dialog>
  );
}
