import { Group, NativeSelect, NumberInput, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { byId, client, type Schemas } from "../api/client.ts";
import { type Closable, Dialog } from "../parts/actions.tsx";

const TIMINGS = [
  { value: "never", label: "Only when asked" },
  { value: "interval", label: "At an interval" },
  { value: "cron", label: "At set times" },
];

export function AddressForm({ address, onClose }: Closable & { address?: Schemas["Address"] }) {
  const schedule = address?.schedule;
  const form = useForm({
    initialValues: {
      key: address?.key ?? "/",
      prompt: address?.prompt ?? "",
      turns: address?.turns ?? 6,
      timing: schedule ? ("cron" in schedule ? "cron" : "interval") : "never",
      every_seconds: 3600,
      cron: "0 8 * * *",
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      ...schedule,
    },
  });
  const { timing, every_seconds, cron, time_zone, ...fields } = form.values;

  function save() {
    const body = {
      ...fields,
      schedule: timing === "never" ? null : timing === "cron" ? { cron, time_zone } : { every_seconds },
    };
    return address
      ? client.PATCH("/addresses/{id}", { ...byId(address.feed_id), body })
      : client.POST("/addresses", { body });
  }

  return (
    <Dialog
      title={address ? `Change ${address.key}` : "New address"}
      verb="Save"
      size="lg"
      action={save}
      onClose={onClose}
    >
      <TextInput label="Address" description="Such as /bills." required data-autofocus {...form.getInputProps("key")} />
      <Textarea label="Prompt" rows={4} required {...form.getInputProps("prompt")} />
      <Group grow align="start">
        <NativeSelect label="Runs" data={TIMINGS} {...form.getInputProps("timing")} />
        <NumberInput
          label="Turns"
          description="The most calls to the model in a run."
          allowDecimal={false}
          required
          {...form.getInputProps("turns")}
        />
      </Group>
      {timing === "interval" && (
        <NumberInput
          label="Every"
          suffix=" min"
          required
          value={every_seconds / 60 || ""}
          onChange={(minutes) => form.setFieldValue("every_seconds", Math.round(60 * Number(minutes)))}
        />
      )}
      {timing === "cron" && (
        <Group grow align="start">
          <TextInput
            label="Cron"
            description="Minute, hour, day, month and weekday."
            required
            {...form.getInputProps("cron")}
          />
          <TextInput label="Time zone" required {...form.getInputProps("time_zone")} />
        </Group>
      )}
    </Dialog>
  );
}
