import type { Logger } from "pino";
import type { Progress } from "../catalog/progress.ts";
import type { Intake } from "../intake/services.ts";

export interface Services extends Intake {
  progress: Progress;
  maxUploadBytes: number;
  logger: Logger;
}
