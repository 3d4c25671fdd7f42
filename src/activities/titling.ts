// Once a question has its answer, the same model sums the conversation up and gives its note a title.
import { z } from "zod";
import { withoutCitations } from "../agent/citations.ts";
import { storable } from "../catalog/database.ts";
import { exchangesOf } from "../catalog/exchanges.ts";
import { updateFeed } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { saveOwnStep } from "../catalog/steps.ts";
import { answererOf } from "../models/backends.ts";
import type { Prompt } from "../models/model.ts";
import { FENCE_RULE, fenced, tokensIn, within } from "../models/prompts.ts";
import type { Summary } from "../models/steps/summary.ts";
import { indexFeed } from "../search/indexing.ts";
import { ANSWER } from "./asking.ts";
import type { ErrandFinder } from "./errand.ts";
import { whileOpen } from "./services.ts";

const SUMMARY = "summary";
const MAX_TITLE = 120;
const MAX_SUMMARY = 2000;

const INSTRUCTIONS = `You title a conversation. ${FENCE_RULE}
Answer with one JSON object, in the conversation's language:
- "title": what it is about, in at most eight words.
- "summary": what was asked and what was found, in one or two sentences.`;

const asked = z.strictObject({ title: z.string(), summary: z.string() });
const line = (length: number) =>
  z
    .string()
    .overwrite((said) => storable(withoutCitations(said).replace(/\s+/g, " ").trim().slice(0, length)))
    .min(1);
const accepted = z.object({ title: line(MAX_TITLE), summary: line(MAX_SUMMARY) });

function promptFor(conversation: string): Prompt {
  return ({ tokens }) => [
    { role: "system", content: INSTRUCTIONS },
    {
      role: "user",
      content: `${fenced(within(tokens - 2 * tokensIn(INSTRUCTIONS), conversation))}\n\nNow give its title and summary.`,
    },
  ];
}

export const nextTitling: ErrandFinder = async (services, { tx, ref, analysis, feed, backends, had }) => {
  const backend = answererOf(backends, "ask");
  const isAnswered = had.some(({ name, error }) => name === ANSWER && !error);
  if (!backend || !isAnswered || had.some(({ name }) => name === SUMMARY)) return undefined;
  const exchanges = await exchangesOf(tx, feed.id);
  // The analysis of a later question will sum up this one too.
  if (exchanges.at(-1)?.analysis_id !== analysis.id) return undefined;

  const startedAt = new Date();
  const said = exchanges.map(({ question, answer }) => `Q: ${question}\nA: ${answer?.slice(0, 1000) ?? ""}`).join("\n");
  return {
    name: SUMMARY,
    backend,
    async run(model) {
      const { title, summary } = await model.structured(promptFor(said), asked, accepted);
      await whileOpen(services, ref, async (tx, _analysis, now) => {
        const result: Summary = { summary, kind: "conversation", entities: [], tags: [] };
        await saveOwnStep(tx, analysis, SUMMARY, { startedAt, result });
        if (now.title === null) await updateFeed(tx, feed.id, { title });
        await indexFeed(tx, feed.id);
        log(tx, analysis.id, `${SUMMARY}: done by ${backend.model}`);
      });
    },
    fail: (tx, error) => saveOwnStep(tx, analysis, SUMMARY, { startedAt, error }),
  };
};
