import { Badge, Button, Checkbox, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useQuery } from "@tanstack/react-query";
import { api, byId, client, dataOf, type Reply, type Sent } from "../api/client.ts";
import { SESSION } from "../api/queries.ts";
import { AddButton, type Closable, Confirm, Dialog } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { Row, Rows, Section } from "../parts/layout.tsx";
import { Aside, Loaded } from "../parts/states.tsx";
import { day, line } from "../parts/wording.ts";
import { Secret } from "./secret.tsx";

type Scope = Sent<"createToken">["scopes"][number];

const SCOPES: Record<Scope, string> = {
  "xixo:catalog:read": "Search and read",
  "xixo:catalog:write": "Add, tag and ask",
  "xixo:resources:read": "List resources",
  "xixo:resources:command": "Change resources, settings and tokens",
  "xixo:web:read": "Read the web",
  "xixo:admin": "Make tenants and attach any folder",
};

export function Tokens() {
  const query = api.useQuery("get", "/tokens");
  const make = <AddButton dialog={(close) => <NewToken onClose={close} />}>New token</AddButton>;
  return (
    <Section title="Tokens" about="For scripts, MCP clients and your other devices." actions={make}>
      <Loaded query={query}>
        {({ tokens }) => (
          <Rows>
            {tokens.map((token) => (
              <Token key={token.id} {...token} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function Token({ id, name, scopes, created_at }: Reply<"/tokens">["tokens"][number]) {
  const open = useDialog();
  const inUse = useQuery(SESSION).data?.session?.token_id === id;
  const confirm = (close: () => void) => (
    <Confirm
      title={`Revoke “${name}”?`}
      verb="Revoke"
      action={() => client.DELETE("/tokens/{id}", byId(id))}
      onClose={close}
    >
      Whatever uses it stops working, and every browser that signed in with it is signed out{inUse && ", this one too"}.
    </Confirm>
  );
  const revoke = (
    <Button variant="default" size="xs" aria-label={`Revoke ${name}`} onClick={() => open(confirm)}>
      Revoke
    </Button>
  );
  const allowed =
    scopes.length === Object.keys(SCOPES).length ? ["Every scope"] : scopes.map((scope) => SCOPES[scope as Scope]);
  return (
    <Row title={name} badges={inUse && <Badge>This browser</Badge>} actions={revoke}>
      <Aside>{line(`Made ${day(created_at)}`, ...allowed)}</Aside>
    </Row>
  );
}

function NewToken({ onClose }: Closable) {
  const open = useDialog();
  const own = useQuery(SESSION).data?.session?.scopes ?? [];
  const form = useForm({ initialValues: { name: "", scopes: ["xixo:catalog:read"] as Scope[] } });
  async function make() {
    const { name, token } = await dataOf(client.POST("/tokens", { body: form.values }));
    open((close) => <Secret title={`The token “${name}”`} secret={token} onClose={close} />);
  }
  return (
    <Dialog title="New token" verb="Make token" action={make} onClose={onClose}>
      <TextInput label="Name" placeholder="What will use it" required data-autofocus {...form.getInputProps("name")} />
      <Checkbox.Group label="It may" {...form.getInputProps("scopes")}>
        <Stack gap="xs" mt="xs">
          {Object.entries(SCOPES).map(
            ([scope, meaning]) =>
              own.includes(scope) && <Checkbox key={scope} value={scope} label={meaning} description={scope} />,
          )}
        </Stack>
      </Checkbox.Group>
    </Dialog>
  );
}
