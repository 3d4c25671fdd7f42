import { Badge, Card, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { byId, client, type Schemas } from "../api/client.ts";
import { isOpen, useActivity } from "../api/feeds.ts";
import { ActionButton } from "../parts/actions.tsx";
import { FeedLink } from "../parts/feed-link.tsx";
import { Page, Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { counted, line } from "../parts/wording.ts";
import { Failures } from "./failures.tsx";
import { Runs } from "./runs.tsx";

type Now = Schemas["Activity"];

/** The event stream tells of analyses, and not of a walk that has found nothing new. */
const POLL_MS = 3000;
const URGENT_LANE = 1;

export function Activity() {
  const query = useActivity(POLL_MS);
  return (
    <Page title="Activity">
      <Loaded query={query}>
        {(now) => (
          <Stack gap="xl">
            <Totals {...now} />
            {now.lanes.length > 0 && <Lanes {...now} />}
            {now.syncs.length > 0 && <Syncs {...now} />}
            <Failures />
            <Runs pollMs={POLL_MS} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ reading, lanes, at_work }: Now) {
  const totals = {
    "Being read": reading.running,
    "Waiting to be read": reading.queued,
    "With a model": at_work.length,
    "Waiting for a model": lanes.reduce((sum, { queued }) => sum + queued, 0),
  };
  return (
    <SimpleGrid cols={{ base: 2, xs: 4 }} spacing="sm">
      {Object.entries(totals).map(([name, count]) => (
        <Card key={name}>
          <Text fz={28} fw={650} lh={1.2} c={count > 0 ? "var(--mantine-color-anchor)" : undefined}>
            {count.toLocaleString()}
          </Text>
          <Aside>{name}</Aside>
        </Card>
      ))}
    </SimpleGrid>
  );
}

const Lanes = ({ lanes, at_work }: Now) => (
  <Section title="Models" about="A machine takes its lanes in order, so that each model is loaded once.">
    <Rows>
      {at_work.map(({ analysis_id, backend, model, step, feed_id, title }) => (
        <Row key={analysis_id} title={`${model} on ${backend}`} badges={<Badge>At work: {step}</Badge>}>
          <FeedLink id={feed_id} title={title} />
        </Row>
      ))}
      {lanes.map(({ backend, lane, model, queued, running }) => (
        <Row
          key={`${backend} ${lane} ${model}`}
          title={`Lane ${lane}`}
          badges={<Badge color="gray">{lane === URGENT_LANE ? "Someone is waiting" : "Bulk"}</Badge>}
          actions={<Aside>{line(`${queued.toLocaleString()} queued`, running > 0 && `${running} running`)}</Aside>}
        >
          <Aside>{`${model} on ${backend}`}</Aside>
        </Row>
      ))}
    </Rows>
  </Section>
);

const Syncs = ({ syncs }: Now) => (
  <Section title="Syncs">
    <Rows>
      {syncs.map(({ run_id, resource, status, seen, changed, unread }) => {
        const walking = isOpen({ status });
        // What waits may be an earlier walk's.
        const all = Math.max(changed, unread);
        const stop = <ActionButton action={() => client.POST("/runs/{id}/cancel", byId(run_id))}>Stop</ActionButton>;
        return (
          <Row
            key={run_id}
            title={resource}
            badges={<Badge>{walking ? "Listing" : "Reading"}</Badge>}
            actions={walking && stop}
          >
            <Aside>
              {line(
                `${counted(seen, "entry", "entries")} listed`,
                `${(all - unread).toLocaleString()} of ${all.toLocaleString()} read`,
              )}
            </Aside>
            <Progress
              mt={4}
              value={all && (100 * (all - unread)) / all}
              animated={walking}
              aria-label={`Files of ${resource} read`}
            />
          </Row>
        );
      })}
    </Rows>
  </Section>
);
