import { CancellationScope } from "@temporalio/workflow";
import type { AddressRef, RunRef } from "../intake/contract.ts";
import { quick, slow } from "./activities.ts";
import { conclude, endingOf } from "./ending.ts";

async function asRun(ref: RunRef, work: Promise<unknown>): Promise<string> {
  const ending = await endingOf(work);
  return conclude(await CancellationScope.nonCancellable(() => quick.finishRun(ref, ending)));
}

export const sync = (ref: RunRef) => asRun(ref, slow.walk(ref));
export const fetch = (ref: RunRef) => asRun(ref, slow.download(ref));
export const snapshot = (ref: RunRef) => asRun(ref, slow.render(ref));
export const apply = (ref: RunRef) => asRun(ref, slow.walkRule(ref));
export const withdraw = (ref: RunRef) => asRun(ref, slow.walkRule(ref));

export const scheduledSync = (tenantId: number, key: string) => quick.startSync(tenantId, key);
export const scheduledAddress = (ref: AddressRef) => quick.startAddress(ref);
