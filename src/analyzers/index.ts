// An analyzer imports its heavy libraries when it runs, so that only the reader processes load them.
import type { Analyzer, Step } from "./analyzer.ts";
import { calendar } from "./calendar/index.ts";
import { contact } from "./contact/index.ts";
import { data } from "./data/index.ts";
import { doc } from "./doc/index.ts";
import { email } from "./email/index.ts";
import { entry } from "./entry.ts";
import { epub } from "./epub.ts";
import { fallback } from "./fallback.ts";
import { image } from "./image/index.ts";
import { media } from "./media/index.ts";
import { page } from "./page.ts";
import { pdf } from "./pdf/index.ts";
import { pkpass } from "./pkpass.ts";
import { text } from "./text.ts";
import { xlsx } from "./xlsx/index.ts";

/** The first that claims a content type reads it. */
const ANALYZERS: Analyzer[] = [
  pdf,
  image,
  media,
  page,
  doc,
  epub,
  xlsx,
  calendar,
  pkpass,
  email,
  entry,
  contact,
  data,
  text,
  fallback,
];

export const STEP_NAMES = [...new Set(ANALYZERS.flatMap(({ steps }) => steps.map(({ name }) => name)))];

export const analyzerFor = (mime: string): Analyzer => ANALYZERS.find((analyzer) => analyzer.claims(mime)) ?? fallback;

export const stepsFor = (mime: string): Step[] => analyzerFor(mime).steps.filter(({ only }) => only?.(mime) ?? true);

export function stepFor(mime: string, name: string): Step {
  const step = stepsFor(mime).find((candidate) => candidate.name === name);
  if (!step) throw new Error(`The ${analyzerFor(mime).name} analyzer has no step "${name}".`);
  return step;
}
