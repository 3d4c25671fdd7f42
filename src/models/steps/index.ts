import { scenes } from "./scenes.ts";
import type { ModelStep } from "./step.ts";
import { summary } from "./summary.ts";
import { transcript } from "./transcript.ts";

/** In the order that they run. */
const MODEL_STEPS: ModelStep[] = [transcript, scenes, summary];

export const MODEL_STEP_NAMES = MODEL_STEPS.map(({ name }) => name);

export const modelStepsFor = (mime: string): ModelStep[] => MODEL_STEPS.filter((step) => step.runsOn(mime));
