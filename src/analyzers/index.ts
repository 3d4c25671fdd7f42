// An analyzer imports its heavy libraries when it runs, so that only the reader processes load them.
import type { Analyzer, Step } from "./analyzer.ts";
import { email } from "./email.ts";
import { fallback } from "./fallback.ts";
import { image } from "./image.ts";
import { pdf } from "./pdf/index.ts";
import { text } from "./text.ts";

/** The first that claims a content type reads it. */
const ANALYZERS: Analyzer[] = [pdf, image, email, text, fallback];

export const STEP_NAMES = [...new Set(ANALYZERS.flatMap(({ steps }) => steps.map(({ name }) => name)))];

export const analyzerFor = (mime: string): Analyzer => ANALYZERS.find((analyzer) => analyzer.claims(mime)) ?? fallback;

export const stepsFor = (mime: string): Step[] => analyzerFor(mime).steps.filter(({ only }) => only?.(mime) ?? true);

export function stepFor(mime: string, name: string): Step {
  const step = stepsFor(mime).find((candidate) => candidate.name === name);
  if (!step) throw new Error(`The ${analyzerFor(mime).name} analyzer has no step "${name}".`);
  return step;
}
