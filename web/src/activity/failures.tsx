import { Badge, Button, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { RefreshCw } from "lucide-react";
import { api, client, dataOf, PAGED, type Schemas } from "../api/client.ts";
import { say } from "../api/queries.ts";
import { ActionButton } from "../parts/actions.tsx";
import { FeedById } from "../parts/feed-link.tsx";
import { More, Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { counted } from "../parts/wording.ts";

type Failure = Schemas["Failure"];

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
              {failures.map((failure) => (
                <Group key={`${failure.step ?? ""} ${failure.kind} ${failure.message}`} {...failure} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

function Group({ step, kind, message, count, filter }: Failure) {
  const [listed, { toggle }] = useDisclosure();
  async function replay() {
    const { queued } = await dataOf(client.POST("/analyses/replay", { body: filter }));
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
    <Row title={step ?? "The whole analysis"} badges={<Badge color="red">{kind}</Badge>} actions={actions}>
      <Aside>{message}</Aside>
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
