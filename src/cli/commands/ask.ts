import { Option } from "commander";
import { type Api, connect, isOpen, WAIT_SECONDS } from "../client/api.ts";
import { clientCommand, report, type Shared, whole } from "../client/command.ts";
import { Failure } from "../client/exit.ts";
import { dim, linesOf, odd, showBelow, table, warn } from "../client/terminal.ts";

export const ask = clientCommand("ask", "ask a question of the catalog, and print the answer with its sources", [
  "xixo ask 'When does the boiler warranty end?'",
  "xixo ask --continue 'And who installed it?'",
])
  .argument("<question...>", "the question, quoted or not")
  .option("-c, --continue", "follow up on the newest conversation")
  .addOption(new Option("--follow-up <feed>", "follow up on this conversation").argParser(whole).conflicts("continue"))
  .action(async (words: string[], options: Shared & { continue?: boolean; followUp?: number }) => {
    const api = await connect(options);
    const body = { question: words.join(" "), feed_id: options.continue ? await newestAsk(api) : options.followUp };
    const { feed_id, analysis_id } = await api((to) => to.POST("/asks", { body }));
    showBelow("Waiting for the model…");
    const exchange = await answered(api, feed_id, analysis_id);
    showBelow();

    const sources = exchange.drew_on.map((source) => [dim(`[feed ${source.feed_id}]`), source.title]);
    report(options, { feed_id, ...exchange }, [
      ...linesOf(exchange.answer),
      ...(exchange.unverified.length > 0 ? [odd(`In no source: ${exchange.unverified.join("; ")}`)] : []),
      ...(sources.length > 0 ? ["", ...table(sources, "  ")] : []),
    ]);
    if (!options.json) warn(dim(`To follow up: xixo ask --follow-up ${feed_id} QUESTION`));
  });

async function newestAsk(api: Api): Promise<number> {
  const [newest] = (await api((to) => to.GET("/asks", { params: { query: { limit: 1 } } }))).asks;
  if (!newest) throw new Failure("not_found", "There is no conversation to continue.");
  return newest.feed_id;
}

async function answered(api: Api, id: number, analysisId: number) {
  for (;;) {
    const params = { path: { id }, query: { wait: WAIT_SECONDS } };
    const { exchanges } = await api((to) => to.GET("/asks/{id}", { params }));
    const exchange = exchanges.find(({ analysis_id }) => analysis_id === analysisId);
    if (exchange?.answer) return { ...exchange, answer: exchange.answer };
    if (!exchange || !isOpen(exchange)) throw new Failure("failed", exchange?.error ?? "The question got no answer.");
  }
}
