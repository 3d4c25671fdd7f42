import { Badge, Button, Checkbox, Menu, Switch, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { KeyRound, Pencil, Trash2, Undo2, Webhook, Workflow } from "lucide-react";
import { api, byId, client, dataOf, type Schemas } from "../api/client.ts";
import { say, useAction } from "../api/queries.ts";
import { AddButton, type Closable, Confirm, Dialog, Overflow } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Empty, Loaded } from "../parts/states.tsx";
import { counted, line } from "../parts/wording.ts";
import { Deliveries } from "./deliveries.tsx";
import { CONDITIONS, RuleForm, SigningSecret } from "./rule-form.tsx";

type Rule = Schemas["Rule"];

export function Rules() {
  const query = api.useQuery("get", "/rules");
  const make = <AddButton dialog={(close) => <RuleForm onClose={close} />}>New rule</AddButton>;
  return (
    <Section title="Rules" about="They run in this order once an item has been read, and need no model." actions={make}>
      <Loaded query={query}>
        {({ rules }) =>
          rules.length === 0 ? (
            <Empty Icon={Workflow} title="No rules yet">
              Make one that tags every PDF whose text holds “invoice”, or that calls a webhook when a receipt arrives.
            </Empty>
          ) : (
            <Rows>
              {rules.map((rule) => (
                <Saved key={rule.id} rule={rule} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

function Saved({ rule }: { rule: Rule }) {
  const { id, name, enabled, conditions, actions } = rule;
  const { tags = [], connect = [], webhook } = actions;
  const open = useDialog();
  const enable = useAction(() => client.PATCH("/rules/{id}", { ...byId(id), body: { enabled: !enabled } }));
  const when = Object.entries(conditions).map(
    ([name, value]) => `${CONDITIONS[name as keyof typeof conditions][0]} “${value}”`,
  );

  const buttons = (
    <>
      <Button
        variant="default"
        size="xs"
        disabled={!enabled}
        onClick={() => open((close) => <Apply rule={rule} onClose={close} />)}
      >
        Apply to all
      </Button>
      <RuleMenu rule={rule} />
    </>
  );
  return (
    <Row
      icon={<Switch aria-label={`${name} is enabled`} checked={enabled} onChange={() => enable.mutate()} />}
      title={name}
      badges={rule.webhook_gone && <Badge color="red">Its receiver is gone</Badge>}
      actions={buttons}
    >
      <Aside>{line(...when)}</Aside>
      <Aside>
        {line(
          tags.length > 0 && `Tags it ${tags.join(", ")}`,
          connect.length > 0 && `Connects it to ${counted(connect.length, "item")}`,
          webhook && `Calls ${webhook}`,
        )}
      </Aside>
    </Row>
  );
}

function RuleMenu({ rule }: { rule: Rule }) {
  const { id, name } = rule;
  const open = useDialog();
  const confirm = (verb: string, action: () => Promise<unknown>, effect: string) => () =>
    open((close) => (
      <Confirm title={`${verb}: ${name}`} {...{ verb, action }} onClose={close}>
        {effect}
      </Confirm>
    ));
  async function rotate() {
    const { secret } = await dataOf(client.POST("/rules/{id}/secret", byId(id)));
    open((close) => <SigningSecret secret={secret} onClose={close} />);
  }

  return (
    <Overflow of={name}>
      <Menu.Item leftSection={<Pencil />} onClick={() => open((close) => <RuleForm rule={rule} onClose={close} />)}>
        Change
      </Menu.Item>
      {rule.actions.webhook && (
        <>
          <Menu.Item
            leftSection={<Webhook />}
            onClick={() => open((close) => <Deliveries ruleId={id} onClose={close} />)}
          >
            Deliveries
          </Menu.Item>
          <Menu.Item
            leftSection={<KeyRound />}
            onClick={confirm("Replace the secret", rotate, "For a day, messages are signed with the old secret too.")}
          >
            Replace the secret
          </Menu.Item>
        </>
      )}
      <Menu.Item
        leftSection={<Undo2 />}
        onClick={confirm(
          "Withdraw",
          () => client.POST("/rules/{id}/withdraw", byId(id)),
          "The rule is disabled, and the tags and connections that it made are taken back.",
        )}
      >
        Withdraw
      </Menu.Item>
      <Menu.Item
        color="red"
        leftSection={<Trash2 />}
        onClick={confirm(
          "Delete",
          () => client.DELETE("/rules/{id}", byId(id)),
          "The tags and connections that it made stay.",
        )}
      >
        Delete
      </Menu.Item>
    </Overflow>
  );
}

function Apply({ rule, onClose }: Closable & { rule: Rule }) {
  const [webhook, setWebhook] = useInputState(false);
  async function apply() {
    await client.POST("/rules/{id}/apply", { ...byId(rule.id), body: { webhook } });
    say(`Applying “${rule.name}”. Activity shows how far it has come.`);
  }
  return (
    <Dialog title={`Apply “${rule.name}”`} verb="Apply" action={apply} onClose={onClose}>
      <Text size="sm">It acts on every item in the catalog that meets it. Nothing is read again.</Text>
      {rule.actions.webhook && (
        <Checkbox label="Call its webhook for each of them too" checked={webhook} onChange={setWebhook} />
      )}
    </Dialog>
  );
}
