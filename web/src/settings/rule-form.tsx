import { Fieldset, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { byId, client, dataOf, type Schemas } from "../api/client.ts";
import { type Closable, Dialog } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { FeedsPicker, TagsPicker } from "../parts/pickers.tsx";
import { Secret } from "./secret.tsx";

type Rule = Schemas["Rule"];

export const CONDITIONS: Record<keyof Rule["conditions"], [name: string, example: string]> = {
  text: ["Text holds", 'invoice "due date"'],
  path: ["Path holds", "scans/**/*.pdf"],
  mime: ["Content type is", "image/*"],
  kind: ["Summary calls it", "receipt"],
  tag: ["Tag is", "tax"],
};

const filledIn = <Fields extends Record<string, { length: number }>>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, { length }]) => length > 0)) as Partial<Fields>;

export const SigningSecret = (props: Closable & { secret: string }) => (
  <Secret title="The secret that the webhook is signed with" {...props} />
);

export function RuleForm({ rule, onClose }: Closable & { rule?: Rule }) {
  const open = useDialog();
  const form = useForm({
    initialValues: {
      name: rule?.name ?? "",
      conditions: { text: "", path: "", mime: "", kind: "", tag: "", ...rule?.conditions },
      actions: { tags: [] as string[], connect: [] as number[], webhook: "", ...rule?.actions },
    },
  });
  const { name, conditions, actions } = form.values;

  async function save() {
    const body = { name, conditions: filledIn(conditions), actions: filledIn(actions) };
    const { secret } = await dataOf<Rule>(
      rule ? client.PATCH("/rules/{id}", { ...byId(rule.id), body }) : client.POST("/rules", { body }),
    );
    if (secret) open((close) => <SigningSecret secret={secret} onClose={close} />);
  }

  return (
    <Dialog title={rule ? `Change “${rule.name}”` : "New rule"} verb="Save" size="lg" action={save} onClose={onClose}>
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <Fieldset legend="When all that you fill in is true">
        <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="xs">
          {Object.entries(CONDITIONS).map(([condition, [label, example]]) => (
            <TextInput
              key={condition}
              label={label}
              placeholder={`e.g. ${example}`}
              {...form.getInputProps(`conditions.${condition}`)}
            />
          ))}
        </SimpleGrid>
      </Fieldset>
      <Fieldset legend="Then">
        <Stack gap="xs">
          <TagsPicker label="Tag it" placeholder="Type a tag and press Enter" {...form.getInputProps("actions.tags")} />
          <FeedsPicker
            label="Connect it to"
            value={actions.connect}
            onChange={(ids) => form.setFieldValue("actions.connect", ids)}
          />
          <TextInput
            label="Call a webhook"
            placeholder="https://"
            inputMode="url"
            {...form.getInputProps("actions.webhook")}
          />
        </Stack>
      </Fieldset>
    </Dialog>
  );
}
