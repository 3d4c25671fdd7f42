// The tools of a run that answers a question. None of them changes the catalog.
import { z } from "zod";
import { extendDeadline } from "../../catalog/deadlines.ts";
import { leadsFrom, passagesByWords } from "../../search/evidence.ts";
import { cite } from "../citations.ts";
import { evidenceFrom } from "../evidence.ts";
import { computeArgs, computeFor } from "./compute.ts";
import { resource } from "./resource.ts";
import { needed, reading, refuse, type Tool, tool } from "./tool.ts";

/** What a run has been shown and has asked for so far. */
export interface Findings {
  shown: number[];
  computed: number[];
  hasTables: boolean;
  hasWeb: boolean;
  wantsWeb: boolean;
}

const LOOK_TOKENS = 1200;

const look = (findings: Findings) =>
  tool({
    name: "look",
    description: "Find more evidence in the person's files, by other words.",
    scopes: ["xixo:catalog:read"],
    args: z.strictObject({ words: z.string() }),
    async run(caller, { words }) {
      const { text, feeds, hasTables } = await reading(caller, async (tx) =>
        evidenceFrom(tx, await leadsFrom(tx, await passagesByWords(tx, words)), LOOK_TOKENS),
      );
      findings.shown.push(...feeds);
      findings.hasTables ||= hasTables;
      return { evidence: text };
    },
  });

const computation = (findings: Findings) =>
  tool({
    name: "compute",
    description: "Work out a figure over every row of a feed's table. Rows that are already totals are left out.",
    scopes: ["xixo:catalog:read"],
    args: z.strictObject({ feed_id: z.coerce.number().int().positive(), ...computeArgs.shape }),
    async run(caller, { feed_id, ...asked }) {
      const answer = await computeFor(caller, feed_id, asked);
      findings.shown.push(feed_id);
      if (!findings.computed.includes(feed_id)) findings.computed.push(feed_id);
      return { ...answer, cite: cite(feed_id) };
    },
  });

/** It takes no arguments, so nothing that the run has read can go with the question. */
const handOver = (findings: Findings) =>
  tool({
    name: "ask_the_web",
    description: "Hand the question over to a web search, when it is about the world and not about the person's files.",
    scopes: ["xixo:catalog:read"],
    args: z.object({}),
    run: () => Promise.resolve({ handed_over: (findings.wantsWeb = true) }),
  });

const moreTime = tool({
  name: "more_time",
  description: "Ask for more time to answer in.",
  scopes: ["xixo:web:read"],
  args: z.strictObject({ minutes: z.coerce.number().positive() }),
  async run({ intake, grant, agent }, { minutes }) {
    const { analysisId } = needed(agent, "a run");
    const left = await intake.catalog.asTenant(grant.tenantId, (tx) => extendDeadline(tx, analysisId, minutes * 60));
    return { minutes_left: Math.round((left ?? refuse("The person has set this run's time.")) / 60_000) };
  },
});

export const catalogTools = (findings: Findings): Tool[] => [
  look(findings),
  ...(findings.hasTables ? [computation(findings)] : []),
  ...(findings.hasWeb ? [handOver(findings)] : []),
];

export const webTools = (): Tool[] => [resource, moreTime];
