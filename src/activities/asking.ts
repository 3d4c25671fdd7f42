// An ask's errands: the turns that answer its question, and then the note's title and summary.
import { cancellationSignal } from "@temporalio/activity";
import {
  answerTurn,
  type Asked,
  askTheCatalog,
  askTheWeb,
  type CitedAnswer,
  type Inquiry,
} from "../agent/answering.ts";
import { evidenceFrom } from "../agent/evidence.ts";
import { spool } from "../analyzers/spool.ts";
import { type Analysis, updateAnalysis } from "../catalog/analyses.ts";
import { NOW, storable, toJson, type Tx } from "../catalog/database.ts";
import { extendDeadline, timeLeft, USUAL_ASK_SECONDS } from "../catalog/deadlines.ts";
import { inferEdges } from "../catalog/edges.ts";
import { type Exchange, exchangesOf, titledFeeds, updateExchange } from "../catalog/exchanges.ts";
import { log } from "../catalog/log.ts";
import { activeResources } from "../catalog/resources.ts";
import { saveOwnStep } from "../catalog/steps.ts";
import type { StepError } from "../catalog/tables.ts";
import { withScratch } from "../intake/scratch.ts";
import { answererOf, NO_ANSWERER, type Serving } from "../models/backends.ts";
import { search } from "../resources/search.ts";
import { leadsFrom, passagesByWords } from "../search/evidence.ts";
import { fuse } from "../search/fusion.ts";
import { indexFeed } from "../search/indexing.ts";
import { passagesByMeaning } from "../search/meaning.ts";
import { type ErrandFinder, saveConversation, type Standing } from "./errand.ts";
import { type Services, whileOpen } from "./services.ts";

export const ANSWER = "answer";
/** The share of the context that the evidence may take. A slow machine would be minutes reading more than the most. */
const EVIDENCE_SHARE = 0.5;
const MOST_EVIDENCE_TOKENS = 8000;
const FEEDS_CARRIED_OVER = 2;
const RELATED = 50;

export const nextAnswerTurn: ErrandFinder = async (services, standing) => {
  const { tx, ref, analysis, feed, backends, had } = standing;
  if (had.some(({ name }) => name === ANSWER)) return undefined;
  const exchanges = await exchangesOf(tx, feed.id);
  const exchange = exchanges.find(({ analysis_id }) => analysis_id === analysis.id);
  if (!exchange) return undefined;

  const startedAt = analysis.started_at ?? new Date();
  async function fail(tx: Tx, error: StepError) {
    await saveOwnStep(tx, analysis, ANSWER, { startedAt, error });
    if (exchange) await updateExchange(tx, exchange.id, { error: error.message });
  }
  const backend = answererOf(backends, "ask");
  if (!backend) return fail(tx, { kind: "model", message: NO_ANSWERER.ask }).then(() => undefined);

  const asked = {
    question: exchange.question,
    earlier: exchanges.filter(({ id, answer }) => id < exchange.id && answer),
  };
  return {
    name: ANSWER,
    backend,
    fail,
    async run(model) {
      const talk = await inquiryOf(services, standing, asked, backend);
      const save = () => saveConversation(services, ref, talk);
      // A slow machine's call may run past the time for an ask. What it has asked for by then is not thrown away.
      if (((await whileOpen(services, ref, (tx) => timeLeft(tx, analysis.id))) ?? 1) <= 0) talk.turnsLeft = 1;

      const caller = { intake: services, tenantId: ref.tenantId, signal: cancellationSignal() };
      const answer = await answerTurn(model, caller, talk, save);
      if (!answer) return;
      await whileOpen(services, ref, (tx) =>
        answer.said
          ? saveAnswer(services, tx, analysis, exchange, { ...answer, startedAt, source: talk.agent.has_read })
          : fail(tx, { kind: "model", message: `The model gave no answer (${answer.reason}).` }),
      );
    },
  };
};

/** The conversation as it was saved, or a new one: with the evidence at first, and without it after a hand-over. */
async function inquiryOf(services: Services, { ref, analysis }: Standing, asked: Asked, { settings }: Serving) {
  const saved = analysis.conversation as Inquiry | null;
  if (saved && !saved.findings.wantsWeb) return saved;
  const own = { analysisId: analysis.id, feedId: analysis.feed_id, notes: [] };
  if (saved) {
    await whileOpen(services, ref, async (tx) => {
      await extendDeadline(tx, analysis.id, settings.ask_seconds ?? USUAL_ASK_SECONDS);
      log(tx, analysis.id, "handed over to the web, without the evidence");
    });
    return askTheWeb(asked, own);
  }

  // A follow-up such as "and in March?" says little by itself.
  const last = asked.earlier.at(-1);
  const whole = [last?.question, asked.question].filter(Boolean).join(" ");
  const related = await passagesByMeaning(services, ref.tenantId, whole, {
    limit: RELATED,
    signal: cancellationSignal(),
  });
  return services.catalog.asTenant(ref.tenantId, async (tx) => {
    const inContext = last ? await passagesByWords(tx, whole) : [];
    const ranked = fuse(await passagesByWords(tx, asked.question), inContext, related);
    const leads = await leadsFrom(tx, ranked, last?.drew_on.slice(0, FEEDS_CARRIED_OVER));
    const tokens = Math.min(MOST_EVIDENCE_TOKENS, settings.context_tokens * EVIDENCE_SHARE);
    const evidence = await evidenceFrom(tx, leads, tokens);
    log(tx, analysis.id, `evidence: ${evidence.feeds.map((id) => `feed ${id}`).join(", ") || "none"}`);
    const hasWeb = (await activeResources(tx, search.type)).length > 0;
    return askTheCatalog(asked, own, evidence, hasWeb);
  });
}

/** The analysis is done from here, though it keeps its place in the lane for the title. */
async function saveAnswer(
  { scratch }: Services,
  tx: Tx,
  analysis: Analysis,
  exchange: Exchange,
  { startedAt, source, drew_on, ...answer }: CitedAnswer & { startedAt: Date; source?: "catalog" | "web" },
) {
  const { id, feed_id } = analysis;
  const said = storable(answer.said ?? "");
  await updateExchange(tx, exchange.id, {
    answer: said,
    error: null,
    source,
    drew_on: toJson(drew_on),
    unverified: answer.unverified,
  });
  await saveOwnStep(tx, analysis, ANSWER, { startedAt, result: answer });
  await saveOwnStep(tx, analysis, "drew_on", { startedAt, result: await titledFeeds(tx, drew_on) });

  const exchanges = await exchangesOf(tx, feed_id);
  const cited = await titledFeeds(
    tx,
    exchanges.flatMap((one) => one.drew_on),
  );
  inferEdges(
    tx,
    feed_id,
    "drew_on",
    cited.map((one) => one.feed_id),
  );
  const sections = exchanges.flatMap((one) => (one.answer ? { text: `Q: ${one.question}\n\nA: ${one.answer}` } : []));
  const result = await withScratch(scratch, (folder) => spool(sections, folder));
  await saveOwnStep(tx, analysis, "conversation", { startedAt, result, sections });
  await indexFeed(tx, feed_id);

  log(tx, id, `${ANSWER}: from the ${source ?? "catalog"}`);
  await updateAnalysis(tx, id, { status: "done", finished_at: NOW, conversation: null });
}
