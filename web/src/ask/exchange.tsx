import { Alert, Badge, Button, Card, Group, Loader, Stack } from "@mantine/core";
import { Globe, TriangleAlert } from "lucide-react";
import { Link } from "react-router";
import { byId, client, type Schemas } from "../api/client.ts";
import { feedPage, isOpen } from "../api/feeds.ts";
import { ActionButton } from "../parts/actions.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Aside, Problem } from "../parts/states.tsx";
import classes from "./ask.module.css";

type ExchangeProps = Schemas["Exchange"] & { feedId: number; isLast: boolean };

export const Exchange = (exchange: ExchangeProps) => (
  <Stack component="article" gap="sm">
    <p className={classes.question} dir="auto">
      {exchange.question}
    </p>
    {exchange.answer === null ? <Unanswered {...exchange} /> : <Answer {...exchange} answer={exchange.answer} />}
  </Stack>
);

const Answer = ({ answer, drew_on, source, unverified }: ExchangeProps & { answer: string }) => (
  <Card radius="lg">
    <Stack gap="sm">
      <Markdown sources={drew_on}>{answer}</Markdown>
      {unverified.length > 0 && (
        <Alert color="yellow" p="xs" icon={<TriangleAlert />}>
          Not found in the sources: {unverified.join("; ")}
        </Alert>
      )}
      {source === "web" && (
        <Badge color="gray" leftSection={<Globe />}>
          From the web
        </Badge>
      )}
      {drew_on.length > 0 && (
        <Group gap={6} role="group" aria-label="Sources">
          {drew_on.map(({ feed_id, title }, index) => (
            <Button
              key={feed_id}
              component={Link}
              to={feedPage(feed_id)}
              variant="default"
              size="compact-xs"
              radius="xl"
              fw={500}
              maw="100%"
              leftSection={<b>{index + 1}</b>}
            >
              {title}
            </Button>
          ))}
        </Group>
      )}
    </Stack>
  </Card>
);

function Unanswered({ analysis_id, status, error, feedId, isLast }: ExchangeProps) {
  if (analysis_id && isOpen({ status })) {
    return (
      <Group gap="sm">
        <Loader type="dots" size="sm" />
        <Aside>{status === "queued" ? "Waiting for the model…" : "Reading your items…"}</Aside>
        <ActionButton size="compact-xs" action={() => client.POST("/analyses/{id}/cancel", byId(analysis_id))}>
          Stop
        </ActionButton>
      </Group>
    );
  }
  return (
    <Stack gap="xs" align="start">
      {error ? <Problem error={error} /> : <Aside>This was stopped before it was answered.</Aside>}
      {isLast && (
        <ActionButton action={() => client.POST("/feeds/{id}/analyses", { ...byId(feedId), body: {} })}>
          Try again
        </ActionButton>
      )}
    </Stack>
  );
}
