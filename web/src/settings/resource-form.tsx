import { Checkbox, Modal, NavLink, NumberInput, SimpleGrid, TagsInput, TextInput, ThemeIcon } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { api, client, dataOf, type Reply, type Resource, type Sent } from "../api/client.ts";
import { BACKEND } from "../api/feeds.ts";
import { queries, say } from "../api/queries.ts";
import { type Closable, Dialog } from "../parts/actions.tsx";
import { Interval } from "../parts/interval.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { type Declaration, Field } from "./fields.tsx";
import { lookOf } from "./resource-types.ts";

type ResourceType = Reply<"/resource-types">["types"][number];
type TypeName = Sent<"attachResource">["type"];

const SYNC_INTERVALS = [300, 900, 3600, 6 * 3600, 24 * 3600, 7 * 24 * 3600];
const MB = 1_000_000;

export const byKey = (key: string) => ({ params: { path: { key } } });

/** Changes `resource`, or attaches one of `type`. With neither, it first asks which type. */
export function ResourceDialog({ resource, type, onClose }: Closable & { resource?: Resource; type?: string }) {
  const query = api.useQuery("get", "/resource-types", {}, { staleTime: Infinity });
  const [chosen, choose] = useState(resource?.type ?? type);
  const declared = query.data?.types.find(({ type }) => type === chosen);
  if (declared) return <ResourceForm declared={declared} resource={resource} onClose={onClose} />;

  return (
    <Modal opened title="What do you want to attach?" size="xl" onClose={onClose}>
      <Loaded query={query}>
        {({ types }) => (
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={4}>
            {types
              .filter(({ type }) => type !== BACKEND)
              .map(({ type, summary }) => (
                <NavLink
                  key={type}
                  component="button"
                  bdrs="md"
                  label={lookOf(type).name}
                  description={summary}
                  leftSection={<TypeIcon type={type} />}
                  onClick={() => choose(type)}
                />
              ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Modal>
  );
}

export function TypeIcon({ type }: { type: string }) {
  const { Icon } = lookOf(type);
  return (
    <ThemeIcon variant="light" size={36}>
      <Icon />
    </ThemeIcon>
  );
}

function ResourceForm({ declared, resource, onClose }: Closable & { declared: ResourceType; resource?: Resource }) {
  const { type, summary } = declared;
  const { properties = {}, required = [] } = declared.settings as Declaration;
  const { name, syncs } = lookOf(type);
  // One that fails its check is attached all the same, and the form goes on to change it.
  const [saved, setSaved] = useState(resource);
  const form = useForm({
    initialValues: {
      key: resource?.key ?? "",
      settings: resource?.settings ?? {},
      sync_seconds: resource ? resource.sync_seconds : 3600,
      accepts: resource?.accepts ?? ["*/*"],
      max_bytes: resource?.max_bytes ?? null,
      default_storage: resource?.default_storage ?? false,
    },
  });
  const { key, settings, sync_seconds, ...storing } = form.values;
  const stores = settings.writable === true;
  const moved = Object.entries(properties).some(
    ([name, { address }]) => address === true && saved !== undefined && settings[name] !== saved.settings[name],
  );

  function write() {
    const options = { ...(syncs && { sync_seconds }), ...(stores && storing) };
    if (!saved) return client.POST("/resources", { body: { type: type as TypeName, key, settings, ...options } });
    const changed = Object.entries(settings)
      .filter(([name, value]) => value !== saved.settings[name])
      .map(([name, value]) => [name, value ?? null] as const);
    // Sending settings makes the next sync list everything, so they are sent only when they differ or may be at fault.
    const resent = (changed.length > 0 || saved.away) && { settings: Object.fromEntries(changed) };
    return client.PATCH("/resources/{key}", { ...byKey(saved.key), body: { ...options, ...resent } });
  }

  async function save() {
    const checked = await dataOf<Resource>(write());
    setSaved(checked);
    if (checked.away) {
      void queries.invalidateQueries();
      throw new Error(`It is saved, but its check failed. ${checked.problem ?? ""}`);
    }
    if (!resource && syncs) {
      await client.POST("/resources/{key}/sync", byKey(key));
      say(`Attached “${key}”. Its first sync has begun.`);
    }
  }

  return (
    <Dialog
      title={resource ? `Change “${key}”` : name}
      verb={saved ? "Save and check" : "Attach"}
      size="lg"
      action={save}
      onClose={onClose}
    >
      <Aside>{summary}</Aside>
      {!saved && (
        <TextInput
          label="Name"
          description="Letters, digits, - and _. It cannot be changed."
          pattern="[A-Za-z0-9][\w\-]*"
          required
          data-autofocus
          {...form.getInputProps("key")}
        />
      )}
      {Object.entries(properties).map(([name, declared]) => (
        <Field
          key={name}
          {...{ name, declared }}
          required={required.includes(name)}
          saved={saved !== undefined}
          moved={moved}
          value={settings[name]}
          onChange={(value) => form.setFieldValue(`settings.${name}`, value)}
        />
      ))}
      {stores && (
        <>
          <Checkbox
            label="Store uploads here by default"
            {...form.getInputProps("default_storage", { type: "checkbox" })}
          />
          <TagsInput
            label="Content types that it takes"
            description="Such as application/pdf, image/* or */*."
            {...form.getInputProps("accepts")}
          />
          <NumberInput
            label="Largest upload"
            placeholder="Any size"
            suffix=" MB"
            value={storing.max_bytes === null ? "" : storing.max_bytes / MB}
            onChange={(size) => form.setFieldValue("max_bytes", size === "" ? null : Math.round(Number(size) * MB))}
          />
        </>
      )}
      {syncs && (
        <Interval
          label="Sync every"
          none="Only when asked"
          offered={SYNC_INTERVALS}
          value={sync_seconds}
          onChange={(seconds) => form.setFieldValue("sync_seconds", seconds)}
        />
      )}
    </Dialog>
  );
}
