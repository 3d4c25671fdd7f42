import { Badge, Modal, Stack } from "@mantine/core";
import { api, byId, client, PAGED, type Schemas } from "../api/client.ts";
import { ActionButton, type Closable } from "../parts/actions.tsx";
import { FeedById } from "../parts/feed-link.tsx";
import { More, Row, Rows } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { counted, label, line, moment } from "../parts/wording.ts";

const POLL_MS = 3000;
const COLORS: Record<Schemas["Delivery"]["status"], string> = { pending: "gray", delivered: "green", failed: "red" };

export function Deliveries({ ruleId, onClose }: Closable & { ruleId: number }) {
  const params = { path: { id: ruleId }, query: { limit: 10 } };
  const query = api.useInfiniteQuery(
    "get",
    "/rules/{id}/deliveries",
    { params },
    { ...PAGED, refetchInterval: POLL_MS },
  );
  const deliveries = query.data?.pages.flatMap((page) => page.deliveries) ?? [];
  return (
    <Modal opened title="Deliveries" size="lg" onClose={onClose}>
      <Loaded query={query}>
        {() =>
          deliveries.length === 0 ? (
            <Aside>No item has met this rule yet.</Aside>
          ) : (
            <Stack gap="sm">
              <Rows>
                {deliveries.map(({ id, feed_id, status, attempts, error, created_at, due_at }) => (
                  <Row
                    key={id}
                    title={moment(created_at)}
                    badges={<Badge color={COLORS[status]}>{label(status)}</Badge>}
                  >
                    <FeedById id={feed_id} />
                    <Aside>{line(counted(attempts, "attempt"), error, due_at && `next at ${moment(due_at)}`)}</Aside>
                  </Row>
                ))}
              </Rows>
              <More of={query} />
              <ActionButton action={() => client.POST("/rules/{id}/deliveries/retry", byId(ruleId))}>
                Send those that have not arrived
              </ActionButton>
            </Stack>
          )
        }
      </Loaded>
    </Modal>
  );
}
