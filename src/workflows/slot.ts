import { condition, defineSignal, setHandler } from "@temporalio/workflow";
import { type AnalysisRef, SLOT_GRANTED } from "../intake/contract.ts";
import { quick } from "./activities.ts";
import type { SetDeadline } from "./deadline.ts";

export interface Slot {
  take(): Promise<void>;
  release(): Promise<void>;
}

/** One of the tenant's slots. The queue deadline runs until it is first taken, and the timeout only while it is held. */
export function createSlot(ref: AnalysisRef, setDeadline: SetDeadline): Slot {
  let grants = 0;
  setHandler(defineSignal(SLOT_GRANTED), () => {
    grants++;
  });

  return {
    async take() {
      for (;;) {
        const heard = grants;
        const { held, msLeft } = await quick.requestSlot(ref);
        setDeadline(msLeft);
        if (held) return;
        await condition(() => grants > heard);
      }
    },
    async release() {
      await quick.releaseSlot(ref);
      setDeadline(null);
    },
  };
}
