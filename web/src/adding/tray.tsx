import { ActionIcon, Badge, Box, Button, Card, CloseButton, Group, Progress, Text } from "@mantine/core";
import { useDisclosure, useWindowEvent } from "@mantine/hooks";
import { ChevronDown, ChevronUp } from "lucide-react";
import type { ReactNode } from "react";
import { api, byId } from "../api/client.ts";
import { isOpen } from "../api/feeds.ts";
import { stepsOf } from "../item/steps.ts";
import { FeedLink } from "../parts/feed-link.tsx";
import { Status } from "../parts/status.tsx";
import { bytes, counted, line } from "../parts/wording.ts";
import classes from "./adding.module.css";
import { type Addition, clearAdditions, isUnsent, useAdditions } from "./additions.ts";

/** Each row follows its own analysis, so only the latest are shown. */
const MOST_ROWS = 20;
const RUN_POLL_MS = 1000;

export function Tray() {
  const additions = useAdditions();
  const [expanded, { toggle }] = useDisclosure(true);
  const those = (...states: Addition["state"][]) => additions.filter(({ state }) => states.includes(state));
  const [unsent, added, twins, refused] = [
    additions.filter(isUnsent),
    those("added"),
    those("duplicate"),
    those("refused"),
  ];
  useWindowEvent("beforeunload", (event) => unsent.length > 0 && event.preventDefault());
  if (additions.length === 0) return null;

  const sum = (of: (addition: Addition) => number) => additions.reduce((total, one) => total + of(one), 0);
  const share = sum((one) => (isUnsent(one) ? one.sent : one.size)) / (sum(({ size }) => size) || 1);
  const latest = [...twins, ...added].slice(-MOST_ROWS).reverse();
  const rows = [...those("sending"), ...refused.slice(0, 5 * MOST_ROWS), ...latest];
  const outcomes = Object.entries({ sent: added, "already here": twins, refused }).map(
    ([outcome, { length }]) => length > 0 && `${length.toLocaleString()} ${outcome}`,
  );

  return (
    <Card component="section" aria-label="Additions" shadow="lg" p={0} className={classes.tray}>
      <Group gap={4} p="xs" pl="md" wrap="nowrap">
        <Text size="sm" fw={600} flex={1} role="status">
          {unsent.length > 0 ? `Uploading, ${counted(unsent.length, "file")} to go` : line(...outcomes)}
        </Text>
        {refused.length > 0 && (
          <Button size="compact-xs" variant="subtle" onClick={() => refused.forEach(({ retry }) => retry?.())}>
            Try again
          </Button>
        )}
        <ActionIcon aria-label={expanded ? "Fold the list" : "Unfold the list"} onClick={toggle}>
          {expanded ? <ChevronDown /> : <ChevronUp />}
        </ActionIcon>
        <CloseButton aria-label={unsent.length > 0 ? "Stop uploading" : "Close the list"} onClick={clearAdditions} />
      </Group>
      {unsent.length > 0 && <Progress value={100 * share} size="xs" radius={0} aria-label="Uploaded" />}
      {expanded && (
        <ul tabIndex={0}>
          {rows.map((addition) => (
            <Entry key={addition.id} {...addition} />
          ))}
          {additions.length > rows.length && (
            <Line name={`and ${(additions.length - rows.length).toLocaleString()} more`} />
          )}
        </ul>
      )}
    </Card>
  );
}

function Entry({ name, state, size, sent, feedId, runId, note }: Addition) {
  if (runId) return <Fetching name={name} runId={runId} />;
  if (state === "added" && feedId) return <Reading name={name} feedId={feedId} />;
  if (state === "duplicate")
    return <Line {...{ name, feedId, note }} badge={<Badge color="gray">Already here</Badge>} />;
  if (state === "refused") return <Line {...{ name, note }} badge={<Badge color="red">Refused</Badge>} />;
  return <Line name={name} note={`${bytes(sent)} of ${bytes(size)}`} badge={<Badge>Uploading</Badge>} />;
}

function Fetching({ name, runId }: { name: string; runId: number }) {
  const { data: run } = api.useQuery("get", "/runs/{id}", byId(runId), {
    refetchInterval: ({ state }) => (!state.data || isOpen(state.data)) && RUN_POLL_MS,
  });
  if (run?.feed_id) return <Reading name={name} feedId={run.feed_id} />;
  return <Line name={name} note={run?.error} badge={<Status status={run?.status ?? "queued"} />} />;
}

function Reading({ name, feedId }: { name: string; feedId: number }) {
  const params = { query: { feed_id: feedId, limit: 1 } };
  const analysis = api.useQuery("get", "/analyses", { params }, { meta: { follows: feedId } }).data?.analyses[0];
  const step = analysis && stepsOf(analysis).findLast(({ state }) => state === "running" || state === "failed");
  const note = analysis?.error ?? (step && `${step.name}: ${step.note}`);
  return <Line {...{ name, feedId, note }} badge={<Status status={analysis?.status ?? "queued"} />} />;
}

const Line = (props: { name: string; feedId?: number; note?: string | null; badge?: ReactNode }) => (
  <li>
    <Box flex={1} miw={0}>
      {props.feedId ? (
        <FeedLink id={props.feedId} title={props.name} />
      ) : (
        <Text size="sm" truncate>
          {props.name}
        </Text>
      )}
      {props.note && (
        <Text size="xs" c="dimmed" lineClamp={3}>
          {props.note}
        </Text>
      )}
    </Box>
    {props.badge}
  </li>
);
