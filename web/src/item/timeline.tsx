import { Group, Loader, Progress, Text, ThemeIcon, Timeline as Line } from "@mantine/core";
import { Check, History, X } from "lucide-react";
import type { Analysis } from "../api/client.ts";
import { isOpen, useActivity } from "../api/feeds.ts";
import { type Step, stepsOf } from "./steps.ts";

/** Steps keep their own names, which are those of the log and of Temporal's Web UI. */
const MEANINGS: Record<string, string | undefined> = {
  agent: "Filed by the agent",
  caption: "What the picture shows",
  children: "What is inside it",
  derived: "Previews",
  info: "Its properties",
  location: "Where it was taken",
  metadata: "Embedded metadata",
  ocr: "Text in pictures",
  outline: "Its sections",
  placement: "Where it is stored",
  probe: "Its length and streams",
  rules: "Your rules",
  scenes: "What the video shows",
  signal: "Loudness and silences",
  summary: "A summary and tags",
  tables: "Its rows and columns",
  text: "Its text",
  transcript: "What is said",
};

const BULLETS = {
  done: { color: "green", icon: <Check role="img" aria-label="done" /> },
  cached: { color: "gray", icon: <History /> },
  failed: { color: "red", icon: <X role="img" aria-label="failed" /> },
  running: { color: "cyan", icon: <Loader size={12} color="currentColor" role="img" aria-label="running" /> },
};

function underWay(analysis: Analysis): Step {
  const waiting = analysis.started_at ? "for a model, its children or a slot" : "for its turn";
  const [name, note] = analysis.status === "running" ? ["Working", ""] : ["Waiting", waiting];
  return { name, note, state: "running" };
}

export function Timeline({ analysis }: { analysis: Analysis }) {
  const atWork = useActivity().data?.at_work.find(({ analysis_id }) => analysis_id === analysis.id);
  const steps = stepsOf(analysis, atWork);
  if (isOpen(analysis) && steps.at(-1)?.state !== "running") steps.push(underWay(analysis));

  return (
    <Line bulletSize={22} lineWidth={2} role="list" aria-label="Steps" styles={{ itemBullet: { border: 0 } }}>
      {steps.map(({ name, state, note, share }, index) => (
        <Line.Item
          key={name}
          role="listitem"
          mt={index && "sm"}
          bullet={
            <ThemeIcon variant="light" radius="xl" size={22} fz={11} color={BULLETS[state].color}>
              {BULLETS[state].icon}
            </ThemeIcon>
          }
        >
          <Group gap="0 8px" align="baseline">
            <Text size="sm" fw={600}>
              {name}
            </Text>
            <Text size="xs" c="dimmed" flex={1}>
              {MEANINGS[name]}
            </Text>
            <Text
              size="xs"
              {...(state === "failed" ? { c: "var(--mantine-color-red-text)", w: "100%" } : { c: "dimmed" })}
            >
              {note}
            </Text>
          </Group>
          {share !== undefined && <Progress value={100 * share} size="sm" mt={4} aria-label={name} />}
        </Line.Item>
      ))}
    </Line>
  );
}
