import { Box, Button, Drawer, NavLink, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { History, MessagesSquare, SquarePen } from "lucide-react";
import { useEffect } from "react";
import { Link, NavLink as RouteLink, useParams } from "react-router";
import { api, byId, PAGED } from "../api/client.ts";
import { isOpen, useHasModel } from "../api/feeds.ts";
import { More, Page } from "../parts/layout.tsx";
import { Aside, Empty, Loaded } from "../parts/states.tsx";
import { day } from "../parts/wording.ts";
import classes from "./ask.module.css";
import { Composer } from "./composer.tsx";
import { Exchange } from "./exchange.tsx";

export function Ask() {
  const id = Number(useParams().id) || undefined;
  const [listing, { open, close }] = useDisclosure();
  const actions = (
    <>
      <Button variant="default" size="xs" leftSection={<History />} hiddenFrom="md" onClick={open}>
        Earlier
      </Button>
      {id && (
        <Button component={Link} to="/ask" variant="default" size="xs" leftSection={<SquarePen />}>
          New question
        </Button>
      )}
    </>
  );
  return (
    <Page title="Ask" actions={actions}>
      <div className={classes.columns}>
        <div className={classes.conversation}>{id ? <Conversation key={id} id={id} /> : <Opening />}</div>
        <Box visibleFrom="md" className={classes.earlier}>
          <Earlier />
        </Box>
      </div>
      <Drawer
        opened={listing}
        onClose={close}
        position="right"
        size="xs"
        title="Earlier questions"
        closeButtonProps={{ "aria-label": "Close" }}
      >
        <Earlier onChoose={close} />
      </Drawer>
    </Page>
  );
}

function Opening() {
  if (useHasModel() === false) {
    const connect = (
      <Button component={Link} to="/settings/models">
        Connect a model
      </Button>
    );
    return (
      <Empty Icon={MessagesSquare} title="Asking needs a model" actions={connect}>
        One on your own machine will do, under Ollama, llama.cpp, vLLM or LM Studio. Search works without one.
      </Empty>
    );
  }
  return (
    <>
      <Empty Icon={MessagesSquare} title="Ask about what you keep">
        Try “When does the lease end?” or “What did I spend on groceries in March?” Each answer links to the items that
        it rests on.
      </Empty>
      <Composer />
    </>
  );
}

function Conversation({ id }: { id: number }) {
  const query = api.useQuery("get", "/asks/{id}", byId(id), { meta: { follows: id } });
  const last = query.data?.exchanges.at(-1);
  const lastSaid = last && `${last.asked_at} ${last.answer ?? ""}`;
  useEffect(() => {
    if (lastSaid) document.querySelector("article:last-of-type")?.scrollIntoView();
  }, [lastSaid]);

  return (
    <Loaded query={query}>
      {({ exchanges }) => (
        <>
          <Stack gap="xl" role="log" aria-label="Conversation">
            {exchanges.map((exchange, index) => (
              <Exchange key={index} {...exchange} feedId={id} isLast={exchange === last} />
            ))}
          </Stack>
          <Composer feedId={id} waiting={last && isOpen(last)} />
        </>
      )}
    </Loaded>
  );
}

function Earlier({ onChoose }: { onChoose?: () => void }) {
  const query = api.useInfiniteQuery(
    "get",
    "/asks",
    { params: { query: { limit: 30 } } },
    { ...PAGED, meta: { follows: "any" } },
  );
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <Stack component="nav" aria-label="Earlier questions" gap={2}>
          {pages[0]?.total === 0 && <Aside>Your questions will be kept here.</Aside>}
          {pages
            .flatMap(({ asks }) => asks)
            .map(({ feed_id, title, asked_at }) => (
              <NavLink
                key={feed_id}
                component={RouteLink}
                to={`/ask/${feed_id}`}
                label={title}
                description={day(asked_at)}
                noWrap
                className={classes.asked}
                onClick={onChoose}
              />
            ))}
          <More of={query} />
        </Stack>
      )}
    </Loaded>
  );
}
