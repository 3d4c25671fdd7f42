import { Badge, Menu, Text } from "@mantine/core";
import { Archive, ArchiveRestore, Cpu, LayoutGrid, Pencil, RefreshCw, Star } from "lucide-react";
import { Link } from "react-router";
import { client, dataOf, type Resource } from "../api/client.ts";
import { BACKEND, useResources } from "../api/feeds.ts";
import { say, useAction } from "../api/queries.ts";
import { ActionButton, AddButton, Overflow } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Empty, Loaded } from "../parts/states.tsx";
import { duration, line, moment } from "../parts/wording.ts";
import { byKey, ResourceDialog, TypeIcon } from "./resource-form.tsx";
import { lookOf } from "./resource-types.ts";

const Attach = ({ type, children }: { type?: string; children: string }) => (
  <AddButton dialog={(close) => <ResourceDialog type={type} onClose={close} />}>{children}</AddButton>
);

const List = ({ resources }: { resources: Resource[] }) => (
  <Rows>
    {resources.map((resource) => (
      <Attached key={resource.key} resource={resource} />
    ))}
  </Rows>
);

export const Resources = () => (
  <Section
    title="Resources"
    about="Folders, buckets, mailboxes and the rest. What they hold is read where it is, and never moved."
    actions={<Attach>Attach</Attach>}
  >
    <Loaded query={useResources()}>{(all) => <List resources={all.filter(({ type }) => type !== BACKEND)} />}</Loaded>
  </Section>
);

export const Models = () => (
  <Section
    title="Models"
    about="They write summaries, tags and transcripts, and answer questions."
    actions={<Attach type={BACKEND}>Connect a server</Attach>}
  >
    <Loaded query={useResources()}>
      {(all) => {
        const backends = all.filter(({ type }) => type === BACKEND);
        return backends.length > 0 ? (
          <List resources={backends} />
        ) : (
          <Empty Icon={Cpu} title="No model yet">
            Connect any server that speaks OpenAI’s protocol. For one on this machine or your own network, such as
            Ollama, first start xixo with its origin in XIXO_PRIVATE_ORIGINS.
          </Empty>
        );
      }}
    </Loaded>
  </Section>
);

function Health({ archived, away, problem, checked_at }: Resource) {
  if (archived) return <Badge color="gray">Archived</Badge>;
  if (away) return <Badge color="red">Away</Badge>;
  if (problem) return <Badge color="yellow">Needs a look</Badge>;
  return checked_at && <Badge color="green">Working</Badge>;
}

function Attached({ resource }: { resource: Resource }) {
  const { key, type, settings, archived, problem, sync_seconds, synced_at, default_backend, from_environment } =
    resource;
  const { name, syncs } = lookOf(type);
  const open = useDialog();
  const change = useAction((body: Partial<Pick<Resource, "archived" | "default_backend">>) =>
    client.PATCH("/resources/{key}", { ...byKey(key), body }),
  );
  const place = ["root", "bucket", "repository", "url", "base_url"]
    .map((setting) => settings[setting])
    .find(Boolean) as string | undefined;
  const models = Object.entries((settings.models ?? {}) as Record<string, string>).map(
    ([role, model]) => `${role}: ${model}`,
  );

  async function check() {
    const { problem } = await dataOf(client.POST("/resources/{key}/check", byKey(key)));
    say(problem ?? `“${key}” works.`);
  }
  async function sync() {
    await client.POST("/resources/{key}/sync", byKey(key));
    say(`Syncing “${key}”. Activity shows how far it has come.`);
  }

  const badges = (
    <>
      <Health {...resource} />
      {resource.default_storage && <Badge>Takes uploads</Badge>}
      {default_backend && <Badge>Default</Badge>}
      {from_environment && <Badge color="gray">From the environment</Badge>}
    </>
  );
  const actions = (
    <>
      {syncs && !archived && (
        <ActionButton leftSection={<RefreshCw />} action={sync}>
          Sync
        </ActionButton>
      )}
      {!archived && <ActionButton action={check}>Check</ActionButton>}
      <Overflow of={key}>
        <Menu.Item
          leftSection={<Pencil />}
          disabled={from_environment}
          onClick={() => open((close) => <ResourceDialog resource={resource} onClose={close} />)}
        >
          Change
        </Menu.Item>
        {syncs && (
          <Menu.Item component={Link} to={`/?resource=${key}`} leftSection={<LayoutGrid />}>
            Show its items
          </Menu.Item>
        )}
        {type === BACKEND && !default_backend && (
          <Menu.Item leftSection={<Star />} onClick={() => change.mutate({ default_backend: true })}>
            Make it the default
          </Menu.Item>
        )}
        <Menu.Item
          leftSection={archived ? <ArchiveRestore /> : <Archive />}
          onClick={() => change.mutate({ archived: !archived })}
        >
          {archived ? "Use it again" : "Archive"}
        </Menu.Item>
      </Overflow>
    </>
  );

  return (
    <Row icon={<TypeIcon type={type} />} title={key} badges={badges} actions={actions}>
      <Aside>{line(name, place)}</Aside>
      <Aside>
        {line(
          ...models,
          sync_seconds !== null && `Syncs every ${duration(1000 * sync_seconds)}`,
          synced_at && `Last synced ${moment(synced_at)}`,
        )}
      </Aside>
      {problem && (
        <Text size="sm" c="var(--mantine-color-red-text)">
          {problem}
        </Text>
      )}
    </Row>
  );
}
