import type { Logger } from "pino";
import type { Progress } from "../catalog/progress.ts";
import type { Intake } from "../intake/services.ts";
import type { Limits } from "./rate.ts";

export interface Services extends Intake {
  progress: Progress;
  maxUploadBytes: number;
  limits: Limits;
  logger: Logger;
}
