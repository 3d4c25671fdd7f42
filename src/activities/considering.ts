// The agent's part in an analysis: one turn to an activity.
import { cancellationSignal } from "@temporalio/activity";
import { filingPrompt } from "../agent/filing.ts";
import { type Answer, type Conversation, startConversation, takeTurn } from "../agent/turn.ts";
import { updateAnalysis } from "../catalog/analyses.ts";
import { toJson, type Tx } from "../catalog/database.ts";
import { dropEarlierAgentEdges } from "../catalog/edges.ts";
import { hasBytes } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { saveStep, type StepRun } from "../catalog/steps.ts";
import type { Scope } from "../catalog/tokens.ts";
import { serving } from "../models/backends.ts";
import { indexFeed } from "../search/indexing.ts";
import type { ErrandFinder, Standing } from "./errand.ts";
import { whileOpen } from "./services.ts";

export const AGENT = "agent";
const TURNS = 6;
const FEED_GRANT: Scope[] = ["xixo:catalog:read", "xixo:catalog:write", "xixo:web:read", "xixo:resources:read"];

export const nextTurn: ErrandFinder = async (services, standing) => {
  const { ref, analysis, feed, backends, had } = standing;
  const backend = serving(backends, "agent");
  if (!backend || had.some(({ name }) => name === "answer")) return undefined;
  const talk = (analysis.conversation as Conversation | null) ?? (await handOver(standing));
  if (!talk) return undefined;

  const startedAt = new Date();
  const end = (tx: Tx, run: Pick<StepRun, "result" | "error">) =>
    saveStep(tx, analysis, { name: "answer", digest: feed.digest ?? "", basis: "" }, { startedAt, own: true, ...run });

  async function answer(tx: Tx, result: Answer) {
    await end(tx, { result });
    await log(tx, analysis.id, `${AGENT}: ${result.reason}`);
    if (result.reason !== "answered") return;
    await dropEarlierAgentEdges(tx, feed.id, analysis.id);
    await indexFeed(tx, feed.id);
  }

  return {
    name: AGENT,
    backend,
    async run(model) {
      const caller = {
        intake: services,
        grant: { tenantId: ref.tenantId, scopes: FEED_GRANT },
        signal: cancellationSignal(),
      };
      const save = () =>
        whileOpen(services, ref, (tx) => updateAnalysis(tx, analysis.id, { conversation: toJson(talk) }));
      const result = await takeTurn(model, caller, talk, save);
      if (result) await whileOpen(services, ref, (tx) => answer(tx, result));
    },
    fail: (tx, error) => end(tx, { error }),
  };
};

/** Reading is over and filing starts, with the feed's whole timeout again. */
async function handOver({ tx, analysis, feed }: Standing): Promise<Conversation | undefined> {
  if (!feed.staged || !hasBytes(feed) || !analysis.considered) return undefined;
  const agent = { analysisId: analysis.id, feedId: feed.id, notes: [], has_read: "catalog" as const };
  const talk = startConversation(await filingPrompt(tx, feed), TURNS, agent);
  await updateAnalysis(tx, analysis.id, { conversation: toJson(talk), time_left: null });
  await log(tx, analysis.id, "handed over to the agent for filing");
  return talk;
}
