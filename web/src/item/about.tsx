// The panels beside an item's content.
import { Anchor, Badge, Group, Pill, Text } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { byId, client, type Feed } from "../api/client.ts";
import { tagPage, useHasModel } from "../api/feeds.ts";
import { useAction } from "../api/queries.ts";
import { Interval } from "../parts/interval.tsx";
import { Panel } from "../parts/layout.tsx";
import { TagPicker } from "../parts/pickers.tsx";
import { Aside } from "../parts/states.tsx";
import { moment } from "../parts/wording.ts";
import { Facts } from "./details.tsx";

const TIMEOUTS = [60, 300, 600, 1800, 3600, 4 * 3600, 12 * 3600, 24 * 3600];

export function Summary({ summary, open_analysis_id }: Feed) {
  const hasNoModel = useHasModel() === false;
  return (
    <Panel title="Summary">
      {summary ? (
        <Text size="sm" dir="auto">
          {summary}
        </Text>
      ) : hasNoModel ? (
        <Aside>
          <Anchor component={Link} to="/settings/models" underline="always" inherit>
            Connect a model
          </Anchor>{" "}
          to have items summarized and tagged.
        </Aside>
      ) : (
        <Aside>{open_analysis_id ? "It is on its way." : "None yet. Analyze it again to ask the model for one."}</Aside>
      )}
    </Panel>
  );
}

export function FeedTags({ id, tags }: Feed) {
  const [typed, setTyped] = useState("");
  const add = useAction(async (tag: string) => {
    await client.POST("/feeds/{id}/tags", { ...byId(id), body: { tags: [tag] } });
    setTyped((now) => (now === tag ? "" : now));
  });
  const remove = useAction((tag: string) => client.DELETE("/feeds/{id}/tags/{tag}", { params: { path: { id, tag } } }));

  return (
    <Panel title="Tags">
      {tags.length > 0 && (
        <Group gap={6}>
          {tags.map((tag) => (
            <Pill
              key={tag}
              size="md"
              bg="var(--well)"
              withRemoveButton
              onRemove={() => remove.mutate(tag)}
              removeButtonProps={{ "aria-label": `Remove the tag ${tag}`, "aria-hidden": false, tabIndex: 0 }}
            >
              <Anchor component={Link} to={tagPage(tag)} c="inherit" inherit>
                {tag}
              </Anchor>
            </Pill>
          ))}
        </Group>
      )}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (typed.trim()) add.mutate(typed);
        }}
      >
        <TagPicker
          aria-label="Add a tag"
          placeholder="Add a tag"
          leftSection={<Plus />}
          value={typed}
          onChange={setTyped}
          onOptionSubmit={add.mutate}
        />
      </form>
    </Panel>
  );
}

export function Storage({ id, references, source, mime, created_at, timeout_seconds }: Feed) {
  const setTimeLimit = useAction((seconds: number | null) =>
    client.PUT("/feeds/{id}/timeout", { ...byId(id), body: { seconds } }),
  );
  const original = references.find(({ role }) => role === "original");

  const facts = {
    "Stored in": original && (
      <>
        {original.resource} {original.gone && <Badge color="red">Gone</Badge>}
      </>
    ),
    Path: original?.path,
    From: source && /^https?:/.test(source) && (
      <Anchor href={source} target="_blank" rel="noreferrer" inherit>
        {source}
      </Anchor>
    ),
    Type: mime && (
      <Text inherit truncate title={mime}>
        {mime}
      </Text>
    ),
    Added: moment(created_at),
    Timeout: (
      <Interval
        size="xs"
        aria-label="Timeout"
        none="The default"
        offered={TIMEOUTS}
        value={timeout_seconds}
        onChange={setTimeLimit.mutate}
      />
    ),
  };
  return (
    <Panel title="About">
      <Facts rows={Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []))} />
    </Panel>
  );
}
