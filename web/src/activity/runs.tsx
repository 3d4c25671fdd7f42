import { ActionIcon, Tooltip } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { api, byId, client, PAGED, type Schemas } from "../api/client.ts";
import { isOpen } from "../api/feeds.ts";
import { ActionButton } from "../parts/actions.tsx";
import { FeedById } from "../parts/feed-link.tsx";
import { More, Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { line, moment } from "../parts/wording.ts";

const KINDS: Record<Schemas["Run"]["kind"], string> = {
  sync: "Sync",
  fetch: "Download",
  snapshot: "Snapshot",
  apply: "Applying a rule",
  withdraw: "Withdrawing a rule",
};

export function Runs({ pollMs }: { pollMs: number }) {
  const query = api.useInfiniteQuery(
    "get",
    "/runs",
    { params: { query: { limit: 8 } } },
    { ...PAGED, refetchInterval: pollMs },
  );
  return (
    <Section title="Recent runs">
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.total === 0 ? (
            <Aside>Syncs, downloads and snapshots will be listed here.</Aside>
          ) : (
            <Rows>{pages.flatMap(({ runs }) => runs.map((run) => <Run key={run.id} {...run} />))}</Rows>
          )
        }
      </Loaded>
      <More of={query} />
    </Section>
  );
}

function Run({
  id,
  kind,
  status,
  error,
  resource,
  feed_id,
  seen,
  changed,
  gone,
  created_at,
  workflow_url,
}: Schemas["Run"]) {
  const counts = Object.entries({ seen, changed, gone }).map(
    ([name, count]) => count > 0 && `${count.toLocaleString()} ${name}`,
  );
  const actions = (
    <>
      {isOpen({ status }) && (
        <ActionButton action={() => client.POST("/runs/{id}/cancel", byId(id))}>Stop</ActionButton>
      )}
      {workflow_url && (
        <Tooltip label="Open the run in Temporal">
          <ActionIcon
            component="a"
            href={workflow_url}
            target="_blank"
            rel="noreferrer"
            aria-label="Open the run in Temporal"
          >
            <ExternalLink />
          </ActionIcon>
        </Tooltip>
      )}
    </>
  );
  return (
    <Row title={line(KINDS[kind], kind === "sync" && resource)} badges={<Status status={status} />} actions={actions}>
      <Aside>{line(moment(created_at), ...counts, error)}</Aside>
      {feed_id && <FeedById id={feed_id} />}
    </Row>
  );
}
