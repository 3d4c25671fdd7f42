// The agent's part in an analysis, one turn to an activity: it files a staged file, or follows an address's prompt.
import { cancellationSignal } from "@temporalio/activity";
import { addressPrompt, filingPrompt } from "../agent/prompts.ts";
import { type Answer, type Conversation, startConversation, takeTurn } from "../agent/turn.ts";
import { getAddress } from "../catalog/addresses.ts";
import { updateAnalysis } from "../catalog/analyses.ts";
import { toJson, type Tx } from "../catalog/database.ts";
import { dropEarlierAgentEdges } from "../catalog/edges.ts";
import { hasBytes } from "../catalog/feeds.ts";
import { log } from "../catalog/log.ts";
import { saveOwnStep, type StepRun } from "../catalog/steps.ts";
import { FEED_GRANT } from "../catalog/tokens.ts";
import { USUAL_TURNS } from "../intake/addresses.ts";
import { answererOf, NO_ANSWERER } from "../models/backends.ts";
import { indexFeed } from "../search/indexing.ts";
import { type ErrandFinder, saveConversation, type Standing } from "./errand.ts";
import { whileOpen } from "./services.ts";

export const AGENT = "agent";

export const nextTurn: ErrandFinder = async (services, standing) => {
  const { ref, analysis, feed, backends, had } = standing;
  if (had.some(({ name }) => name === "answer")) return undefined;
  const startedAt = new Date();
  const end = (tx: Tx, run: Pick<StepRun, "result" | "error">) =>
    saveOwnStep(tx, analysis, "answer", { startedAt, ...run });

  const backend = answererOf(backends, "agent");
  if (!backend && feed.type === "xixo:address") {
    await end(standing.tx, { error: { kind: "model", message: NO_ANSWERER.agent } });
  }
  const talk = backend && ((analysis.conversation as Conversation | null) ?? (await handOver(standing)));
  if (!talk) return undefined;

  async function answer(tx: Tx, result: Answer) {
    await end(tx, { result });
    log(tx, analysis.id, `${AGENT}: ${result.reason}`);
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
      const save = () => saveConversation(services, ref, talk);
      const result = await takeTurn(model, caller, talk, save);
      if (result) await whileOpen(services, ref, (tx) => answer(tx, result));
    },
    fail: (tx, error) => end(tx, { error }),
  };
};

/** Any reading is over and the agent starts, with the feed's whole timeout again. */
async function handOver(standing: Standing): Promise<Conversation | undefined> {
  const { tx, analysis } = standing;
  const talk = await conversationFor(standing);
  if (!talk) return undefined;
  await updateAnalysis(tx, analysis.id, { conversation: toJson(talk), time_left: null });
  log(tx, analysis.id, "handed over to the agent");
  return talk;
}

async function conversationFor({ tx, analysis, feed }: Standing): Promise<Conversation | undefined> {
  const own = { analysisId: analysis.id, feedId: feed.id, notes: [] };
  if (feed.type === "xixo:address") {
    const address = await getAddress(tx, feed.id);
    return startConversation(addressPrompt(address), address.turns, own);
  }
  if (!feed.staged || !hasBytes(feed) || !analysis.considered) return undefined;
  return startConversation(await filingPrompt(tx, feed), USUAL_TURNS, { ...own, has_read: "catalog" });
}
