import type { Conversation } from "../agent/turn.ts";
import { type Analysis, updateAnalysis } from "../catalog/analyses.ts";
import { toJson, type Tx } from "../catalog/database.ts";
import type { Feed } from "../catalog/feeds.ts";
import type { StepError } from "../catalog/tables.ts";
import type { Backend, Serving } from "../models/backends.ts";
import type { Model } from "../models/model.ts";
import type { StepRef } from "./runner.ts";
import { type Services, whileOpen } from "./services.ts";

/** Something that an analysis still has to ask a model. */
export interface Errand {
  /** Its activity's name. */
  name: string;
  backend: Serving;
  /** Makes one call or more, and saves what each gave. It stops early when `makeWay` says so. */
  run(model: Model, makeWay: () => Promise<boolean>): Promise<void>;
  /** Records that it cannot be done in this analysis. */
  fail(tx: Tx, error: StepError): Promise<unknown>;
}

/** An open analysis under its feed's lock. */
export interface Standing {
  tx: Tx;
  ref: StepRef;
  analysis: Analysis;
  feed: Feed;
  backends: Backend[];
  /** The steps that it has so far. */
  had: { name: string; error: StepError | null }[];
}

/** Looks for an analysis's next errand of one kind. */
export type ErrandFinder = (services: Services, standing: Standing) => Promise<Errand | undefined>;

export const saveConversation = (services: Services, ref: StepRef, talk: Conversation) =>
  whileOpen(services, ref, (tx) => updateAnalysis(tx, ref.analysisId, { conversation: toJson(talk) }));
