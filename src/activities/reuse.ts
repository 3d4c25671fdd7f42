// The rules that say which saved results are still valid.
import type { Step } from "../analyzers/analyzer.ts";
import { analyzerFor, stepFor } from "../analyzers/index.ts";
import type { SavedStep } from "../catalog/steps.ts";
import type { TenantSettings } from "../catalog/tenants.ts";

/** Everything besides the bytes that a step's result depends on, through the steps that it comes after too. */
export function basisOf(mime: string, name: string, settings: TenantSettings): string {
  const inputs = ({ basis, after = [] }: Step): unknown[] => [
    basis?.(settings),
    ...after.map((earlier) => inputs(stepFor(mime, earlier))),
  ];
  return JSON.stringify([analyzerFor(mime).name, mime, ...inputs(stepFor(mime, name))]);
}

interface Wanted {
  name: string;
  basis: string;
  after: string[];
  forced: boolean;
}

/**
 * The saved results that can be reused, by step. `saved` holds the runs on the feed's present bytes, newest first, so a
 * changed file has none. A step's last run is valid unless it failed, the step is forced, its basis has changed, or a
 * step that it comes after has run since or is about to.
 */
export function validResults(steps: Wanted[], saved: SavedStep[]): Map<string, SavedStep> {
  const valid = new Map<string, SavedStep>();
  for (const { name, basis, after, forced } of steps) {
    // A feed's own result stands for files, which its next run replaced whatever the basis.
    const last = saved.find((run) => run.name === name && (run.own || run.basis === basis));
    if (!last || last.failed || forced || last.basis !== basis) continue;
    if (after.every((earlier) => (valid.get(earlier)?.id ?? Infinity) < last.id)) valid.set(name, last);
  }
  return valid;
}
