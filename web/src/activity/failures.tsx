import { Button, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { RefreshCw } from "lucide-react";
import { api, client, dataOf, PAGED, type Schemas } from "../api/client.ts";
import { say } from "../api/queries.ts";
import { ActionButton } from "../parts/actions.tsx";
import { FeedById } from "../parts/feed-link.tsx";
import { More, Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { counted, label, line } from "../parts/wording.ts";

type Failure = Schemas["Failure"];
type Alike = [Failure, ...Failure[]];

/** A damaged file fails every step in the same words, and is shown once. */
function byCause(failures: Failure[]): Map<string, Alike> {
  const causes = new Map<string, Alike>();
  for (const failure of failures) {
    const cause = `${failure.kind} ${failure.count} ${failure.message}`;
    causes.set(cause, [...(causes.get(cause) ?? []), failure] as Alike);
  }
  return causes;
}

export function Failures() {
  const query = api.useQuery("get", "/failures", {}, { meta: { follows: "any" } });
  return (
    <Section
      title="Failures"
      about={query.data?.failures.length ? "Grouped by cause. Replay runs only the steps that failed." : undefined}
    >
      <Loaded query={query}>
        {({ failures }) =>
          failures.length === 0 ? (
            <Aside>Nothing has failed.</Aside>
          ) : (
            <Rows>
              {[...byCause(failures)].map(([cause, alike]) => (
                <Cause key={cause} alike={alike} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

function Cause({ alike }: { alike: Alike }) {
  const [{ kind, message, count, filter }] = alike;
  const [listed, { toggle }] = useDisclosure();
  async function replay() {
    let queued = 0;
    for (const { filter } of alike) queued += (await dataOf(client.POST("/analyses/replay", { body: filter }))).queued;
    say(`${counted(queued, "item")} queued.`);
  }
  const actions = (
    <>
      <Button variant="subtle" size="xs" aria-expanded={listed} onClick={toggle}>
        {counted(count, "item")}
      </Button>
      <ActionButton leftSection={<RefreshCw />} action={replay}>
        Replay
      </ActionButton>
    </>
  );
  return (
    <Row title={message} actions={actions}>
      <Aside>{line(label(kind), alike.flatMap(({ step }) => step ?? []).join(", "))}</Aside>
      {listed && <Members filter={filter} />}
    </Row>
  );
}

function Members({ filter }: Pick<Failure, "filter">) {
  const params = { query: { ...filter, current: String(filter.current), limit: 10 } };
  const query = api.useInfiniteQuery("get", "/analyses", { params }, PAGED);
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <Stack gap={6} mt={6}>
          {pages.flatMap(({ analyses }) => analyses.map(({ id, feed_id }) => <FeedById key={id} id={feed_id} />))}
          <More of={query} />
        </Stack>
      )}
    </Loaded>
  );
}
