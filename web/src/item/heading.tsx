import { ActionIcon, Box, Button, Checkbox, Group, Menu, Stack, TextInput, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import {
  ArrowLeft,
  BookOpen,
  Download,
  ListRestart,
  MessagesSquare,
  Pencil,
  RefreshCw,
  Square,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useNavigate } from "react-router";
import { type Analysis, byId, client, contentUrl, type Feed, type Sent } from "../api/client.ts";
import { referenceOf } from "../api/feeds.ts";
import { say } from "../api/queries.ts";
import { ActionButton, type Closable, Confirm, Dialog, Overflow } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { kindOf } from "../parts/kinds.tsx";
import { Aside } from "../parts/states.tsx";
import { bytes, day, line } from "../parts/wording.ts";
import classes from "./item.module.css";

type Forced = NonNullable<Sent<"analyzeFeed">["force"]>;

/** These record what was done with a file, and are not readings of it. */
const UNFORCED = ["placement", "agent", "rules", "answer", "drew_on", "conversation"];

export function Heading({ feed, last, onAnalyze }: { feed: Feed; last?: Analysis; onAnalyze: () => void }) {
  const { id, type, title, size, open_analysis_id: openId } = feed;
  const [navigate, open] = [useNavigate(), useDialog()];
  const cameFromApp = useLocation().key !== "default";
  const original = referenceOf(feed, "original");
  const steps = Object.keys(last?.steps ?? {}).filter((name) => !UNFORCED.includes(name));

  async function analyze(force: string[] = []) {
    await client.POST("/feeds/{id}/analyses", { ...byId(id), body: { force: force as Forced } });
    onAnalyze();
  }
  async function forget() {
    await client.DELETE("/feeds/{id}", byId(id));
    await navigate("/", { replace: true, flushSync: true });
    say(`Forgot ${title}.`);
  }
  const confirmForget = (close: () => void) => (
    <Confirm title="Forget this item?" verb="Forget" action={forget} onClose={close}>
      Its text, previews, tags and whatever was found inside it are deleted.
      {original && ` The file itself stays in “${original.resource}”.`}
      {!original &&
        feed.digest &&
        " The file has not been stored yet, so it is deleted too, and xixo has no other copy."}
    </Confirm>
  );

  return (
    <Group gap="sm">
      <title>{`${title} · xixo`}</title>
      <Group flex="1 1 20rem" miw={0} gap="xs" wrap="nowrap">
        <ActionIcon size="lg" aria-label="Back" onClick={() => void (cameFromApp ? navigate(-1) : navigate("/"))}>
          <ArrowLeft />
        </ActionIcon>
        <Box miw={0}>
          <Title size="1.3rem" lineClamp={2}>
            {title}
          </Title>
          <Aside>{line(kindOf(feed).name, size !== null && bytes(size), day(feed.date))}</Aside>
        </Box>
      </Group>
      <Group gap="xs" className={classes.actions}>
        {type === "xixo:note" && feed.mime === null && (
          <Button component={Link} to={`/ask/${id}`} size="xs" leftSection={<MessagesSquare />}>
            Continue
          </Button>
        )}
        {original?.mime === "application/pdf" && (
          <Button
            component="a"
            href={`${contentUrl(original.id)}?inline=true`}
            target="_blank"
            size="xs"
            leftSection={<BookOpen />}
          >
            Read
          </Button>
        )}
        {original && (
          <Button
            component="a"
            href={contentUrl(original.id)}
            download
            variant="default"
            size="xs"
            leftSection={<Download />}
          >
            Download
          </Button>
        )}
        {openId ? (
          <ActionButton
            variant="light"
            color="red"
            leftSection={<Square />}
            action={() => client.POST("/analyses/{id}/cancel", byId(openId))}
          >
            Stop
          </ActionButton>
        ) : (
          <ActionButton leftSection={<RefreshCw />} action={analyze}>
            {type === "xixo:address" ? "Run" : "Analyze again"}
          </ActionButton>
        )}
        <Overflow of="this item">
          <Menu.Item leftSection={<Pencil />} onClick={() => open((close) => <Rename feed={feed} onClose={close} />)}>
            Rename
          </Menu.Item>
          <Menu.Item
            leftSection={<ListRestart />}
            disabled={steps.length === 0}
            onClick={() => open((close) => <Redo {...{ steps, analyze }} onClose={close} />)}
          >
            Redo some steps
          </Menu.Item>
          <Menu.Item color="red" leftSection={<Trash2 />} onClick={() => open(confirmForget)}>
            Forget
          </Menu.Item>
        </Overflow>
      </Group>
    </Group>
  );
}

function Rename({ feed, onClose }: Closable & { feed: Feed }) {
  const [title, setTitle] = useInputState(feed.title);
  const rename = () => client.PATCH("/feeds/{id}", { ...byId(feed.id), body: { title: title.trim() || null } });
  return (
    <Dialog title="Rename" verb="Rename" action={rename} onClose={onClose}>
      <TextInput
        label="Title"
        description="The file keeps its own name."
        placeholder={feed.key}
        data-autofocus
        value={title}
        onChange={setTitle}
      />
    </Dialog>
  );
}

function Redo({
  steps,
  analyze,
  onClose,
}: Closable & { steps: string[]; analyze: (force: string[]) => Promise<void> }) {
  const [force, setForce] = useState<string[]>([]);
  return (
    <Dialog title="Redo some steps" verb="Analyze" action={() => analyze(force)} onClose={onClose}>
      <Checkbox.Group label="Run these even though their results are still valid" value={force} onChange={setForce}>
        <Stack gap="xs" mt="xs">
          {steps.map((name) => (
            <Checkbox key={name} value={name} label={name} />
          ))}
        </Stack>
      </Checkbox.Group>
    </Dialog>
  );
}
