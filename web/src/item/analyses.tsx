import { Accordion, Anchor, Code, Group, Stack, Text } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Analysis, api, PAGED } from "../api/client.ts";
import { More } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Aside, Loaded, Problem } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { between, counted, line, moment } from "../parts/wording.ts";
import classes from "./item.module.css";
import { Timeline } from "./timeline.tsx";

const CAUSES: Record<Analysis["cause"], string> = {
  upload: "Added",
  sync: "Synced",
  keep: "Kept",
  schedule: "On schedule",
  manual: "On request",
  ask: "Asked",
  edge: "Connected",
};

export const useAnalyses = (feedId: number) =>
  api.useInfiniteQuery(
    "get",
    "/analyses",
    { params: { query: { feed_id: feedId, limit: 5 } } },
    { ...PAGED, meta: { follows: feedId } },
  );

export function Analyses({ feedId }: { feedId: number }) {
  const query = useAnalyses(feedId);
  const analyses = query.data?.pages.flatMap((page) => page.analyses) ?? [];
  // The newest is the one unfolded, until a person chooses another.
  const newest = String(analyses[0]?.id);
  const [choice, setChoice] = useState<{ newest: string; unfolded: string | null }>();
  const unfolded = choice?.newest === newest ? choice.unfolded : newest;

  return (
    <Loaded query={query}>
      {() => (
        <Stack gap="xs">
          {analyses.length === 0 && <Aside>It has not been analyzed yet.</Aside>}
          <Accordion
            variant="separated"
            value={unfolded}
            onChange={(unfolded) => setChoice({ newest, unfolded })}
            classNames={{ item: classes.analysis }}
          >
            {analyses.map((analysis) => (
              <Accordion.Item key={analysis.id} value={String(analysis.id)}>
                <Accordion.Control>
                  <Heading {...analysis} />
                </Accordion.Control>
                <Accordion.Panel>{unfolded === String(analysis.id) && <Record analysis={analysis} />}</Accordion.Panel>
              </Accordion.Item>
            ))}
          </Accordion>
          <More of={query} />
        </Stack>
      )}
    </Loaded>
  );
}

const Heading = ({ status, cause, created_at, started_at, finished_at }: Analysis) => (
  <Group component="span" gap="sm" wrap="nowrap">
    <Status status={status} />
    <Text span size="sm">
      {line(CAUSES[cause], moment(created_at), started_at && finished_at && between(started_at, finished_at))}
    </Text>
  </Group>
);

const Folded = ({ title, children }: { title: string; children: ReactNode }) => (
  <details className={classes.folded}>
    <summary>{title}</summary>
    <Stack gap="xs" mt="xs">
      {children}
    </Stack>
  </details>
);

const Verbatim = ({ children }: { children: string | null }) => (
  <Code block tabIndex={0} className={classes.verbatim}>
    {children}
  </Code>
);

function Record({ analysis }: { analysis: Analysis }) {
  const { error, log, turns, steps, workflow_url } = analysis;
  const answer = steps.answer && "result" in steps.answer ? (steps.answer.result as { said?: string } | null) : null;
  return (
    <Stack gap="sm">
      <Problem error={error} />
      {answer?.said && <Markdown>{answer.said}</Markdown>}
      <Timeline analysis={analysis} />
      {log.length > 0 && (
        <Folded title={`Log, ${counted(log.length, "line")}`}>
          <Verbatim>{log.join("\n")}</Verbatim>
        </Folded>
      )}
      {turns.map(({ step, model, request, reply, error, started_at, finished_at }, index) => (
        <Folded
          key={index}
          title={line(`Turn ${index + 1}`, step, model, between(started_at, finished_at), error && "failed")}
        >
          <Aside>Sent</Aside>
          <Verbatim>{request}</Verbatim>
          <Aside>{error ? "Error" : "Reply"}</Aside>
          <Verbatim>{error ?? reply}</Verbatim>
        </Folded>
      ))}
      {workflow_url && (
        <Anchor href={workflow_url} target="_blank" rel="noreferrer" size="sm" w="fit-content">
          <Group component="span" gap={6}>
            Open the run in Temporal <ExternalLink />
          </Group>
        </Anchor>
      )}
    </Stack>
  );
}
