// The activities behind a workflow's waits: for a slot, and for its deadline.
import { endAnalysis, getAnalysis, isOpen } from "../catalog/analyses.ts";
import { timeLeft, waitWhileQueueMoves } from "../catalog/deadlines.ts";
import { isClosed, whyGated } from "../catalog/gates.ts";
import { releaseSlot as release, requestSlot as request } from "../catalog/slots.ts";
import { type AnalysisRef, URGENT_LANE } from "../intake/contract.ts";
import { passSlots } from "../intake/slots.ts";
import { type Services, Stopped, whileOpen } from "./services.ts";

/** Takes a slot if it is this analysis's turn. If it is not, a signal will say when to ask again. */
export async function requestSlot(services: Services, { tenantId, analysisId }: AnalysisRef) {
  let standing: { held: boolean; msLeft: number | null } | undefined;
  await passSlots(services, tenantId, async (tx, cap) => {
    const isGated = await isClosed(tx, "analyze", { analysisId });
    if (isGated) await endAnalysis(tx, analysisId, "gated", whyGated("analyze"));
    const [granted, analysis, msLeft] = await Promise.all([
      isGated ? [] : request(tx, analysisId, cap),
      getAnalysis(tx, analysisId),
      timeLeft(tx, analysisId),
    ]);
    if (isOpen(analysis)) standing = { held: analysis.slot === "held", msLeft };
    return granted;
  });
  if (!standing) throw new Stopped();
  return standing;
}

export const releaseSlot = (services: Services, { tenantId, analysisId }: AnalysisRef) =>
  passSlots(services, tenantId, (tx, cap) => release(tx, analysisId, cap));

/** Cancels an analysis whose deadline has passed. Otherwise the deadline has moved, and this says how far off it is. */
export async function checkDeadline(services: Services, ref: AnalysisRef): Promise<number | null> {
  const msLeft = await whileOpen(services, ref, async (tx, { id, lane }) => {
    if (lane > URGENT_LANE) await waitWhileQueueMoves(tx, id, services.queueSeconds);
    const left = await timeLeft(tx, id);
    if (left !== null && left <= 0) await endAnalysis(tx, id, "cancelled", "deadline passed");
    return left;
  });
  if (msLeft !== null && msLeft <= 0) throw new Stopped();
  return msLeft;
}
