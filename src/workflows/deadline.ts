import { CancellationScope, condition } from "@temporalio/workflow";
import type { AnalysisRef } from "../intake/contract.ts";
import { quick } from "./activities.ts";

/** Takes the milliseconds that are left, or null to pause. */
export type SetDeadline = (msLeft: number | null) => void;

/**
 * Runs `work` under a timer. When it fires, Postgres has the last word, since progress and downtime move a deadline
 * there. Whatever `work` still has under way is cancelled when this ends.
 */
export async function withDeadline(ref: AnalysisRef, work: (set: SetDeadline) => Promise<void>): Promise<void> {
  let deadline: { at: number } | null = null;
  const set: SetDeadline = (msLeft) => (deadline = msLeft === null ? null : { at: Date.now() + msLeft });

  async function watch(): Promise<never> {
    for (;;) {
      const armed = deadline;
      const moved = () => deadline !== armed;
      if (!armed) await condition(moved);
      else if (!(await condition(moved, Math.max(1, armed.at - Date.now())))) {
        const msLeft = await quick.checkDeadline(ref);
        if (!moved()) set(msLeft);
      }
    }
  }

  const scope = new CancellationScope();
  try {
    await scope.run(() => Promise.race([work(set), watch()]));
  } finally {
    scope.cancel();
  }
}
