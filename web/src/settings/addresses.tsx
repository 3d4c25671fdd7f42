import { Badge, Menu, Spoiler } from "@mantine/core";
import { History, Pause, Pencil, Play, SquareSlash, Trash2 } from "lucide-react";
import { Link } from "react-router";
import { api, byId, client, type Schemas } from "../api/client.ts";
import { feedPage, useFeed } from "../api/feeds.ts";
import { useAction } from "../api/queries.ts";
import { ActionButton, AddButton, Confirm, Overflow } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { Row, Rows, Section } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Aside, Empty, Loaded } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { duration, line } from "../parts/wording.ts";
import { AddressForm } from "./address-form.tsx";

type Address = Schemas["Address"];

export function Addresses() {
  const query = api.useQuery("get", "/addresses", {}, { meta: { follows: "any" } });
  const make = <AddButton dialog={(close) => <AddressForm onClose={close} />}>New address</AddButton>;
  return (
    <Section
      title="Addresses"
      about="Saved prompts, which the agent runs when you ask or on a schedule."
      actions={make}
    >
      <Loaded query={query}>
        {({ addresses }) =>
          addresses.length === 0 ? (
            <Empty Icon={SquareSlash} title="No addresses yet">
              Make one such as /bills, with the prompt “Find this month’s invoices and list what is due”.
            </Empty>
          ) : (
            <Rows>
              {addresses.map((address) => (
                <Saved key={address.feed_id} address={address} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

function timing({ schedule }: Address): string {
  if (!schedule) return "By hand";
  return "cron" in schedule
    ? `Cron ${schedule.cron} in ${schedule.time_zone}`
    : `Every ${duration(1000 * schedule.every_seconds)}`;
}

function Saved({ address }: { address: Address }) {
  const { feed_id, key, prompt, schedule, paused, answer } = address;
  const open = useDialog();
  const running = Boolean(useFeed(feed_id).data?.open_analysis_id);
  const pause = useAction(() => client.PATCH("/addresses/{id}", { ...byId(feed_id), body: { paused: !paused } }));
  const confirm = (close: () => void) => (
    <Confirm
      title={`Delete ${key}?`}
      verb="Delete"
      action={() => client.DELETE("/feeds/{id}", byId(feed_id))}
      onClose={close}
    >
      Its schedule and the record of its runs go with it.
    </Confirm>
  );
  const badges = (
    <>
      {paused && <Badge color="yellow">Paused</Badge>}
      {running && <Status status="running" />}
    </>
  );
  const actions = (
    <>
      <ActionButton
        leftSection={<Play />}
        disabled={running}
        action={() => client.POST("/feeds/{id}/runs", byId(feed_id))}
      >
        Run
      </ActionButton>
      <Overflow of={key}>
        <Menu.Item
          leftSection={<Pencil />}
          onClick={() => open((close) => <AddressForm address={address} onClose={close} />)}
        >
          Change
        </Menu.Item>
        <Menu.Item component={Link} to={feedPage(feed_id)} leftSection={<History />}>
          Show its runs
        </Menu.Item>
        {schedule && (
          <Menu.Item leftSection={paused ? <Play /> : <Pause />} onClick={() => pause.mutate()}>
            {paused ? "Resume" : "Pause"}
          </Menu.Item>
        )}
        <Menu.Item color="red" leftSection={<Trash2 />} onClick={() => open(confirm)}>
          Delete
        </Menu.Item>
      </Overflow>
    </>
  );
  return (
    <Row title={key} badges={badges} actions={actions}>
      <Aside>{line(timing(address), prompt)}</Aside>
      {answer && (
        <Spoiler
          mt={4}
          maxHeight={96}
          showLabel="Show all"
          hideLabel="Show less"
          styles={{ control: { fontSize: "var(--mantine-font-size-sm)" } }}
        >
          <Markdown>{answer}</Markdown>
        </Spoiler>
      )}
    </Row>
  );
}
