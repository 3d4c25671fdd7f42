// What the workflows and those who start them agree on. Workflow code imports this, so it stays pure.
import { defineSearchAttributeKey } from "@temporalio/common";

/** All that Temporal is told about an analysis, besides the search attributes. */
export interface AnalysisRef {
  tenantId: number;
  analysisId: number;
}

export interface RunRef {
  tenantId: number;
  runId: number;
}

export interface AddressRef {
  tenantId: number;
  feedId: number;
}

export interface RuleRef {
  tenantId: number;
  ruleId: number;
}

export interface Launch {
  ref: AnalysisRef;
  workflowId: string;
  lane: number;
  attributes: Record<keyof typeof SEARCH_ATTRIBUTES, string>;
}

export const ANALYSIS_WORKFLOW = "analysis";
export const SLOT_GRANTED = "slotGranted";
export const DELIVERY_DUE = "deliveryDue";

/** Calls to webhooks have a task queue of their own, so that slow receivers take no other activity's place. */
export const webhookQueueOf = (taskQueue: string) => `${taskQueue} webhooks`;

/** The type of the failure with which an activity says that its analysis has already ended. */
export const STOPPED = "Stopped";

/** The lane of work that someone waits for. Bulk work has 10 and up. */
export const URGENT_LANE = 1;

export const SEARCH_ATTRIBUTES = {
  tenant: defineSearchAttributeKey("XixoTenant", "KEYWORD"),
  feed: defineSearchAttributeKey("XixoFeed", "KEYWORD"),
  cause: defineSearchAttributeKey("XixoCause", "KEYWORD"),
  mime: defineSearchAttributeKey("XixoContentType", "KEYWORD"),
};

/** The options that start an analysis, from a client or from its parent. */
export function startOptions({ ref, workflowId, lane, attributes }: Launch) {
  const names = Object.keys(SEARCH_ATTRIBUTES) as (keyof typeof SEARCH_ATTRIBUTES)[];
  return {
    workflowId,
    args: [ref] as [AnalysisRef],
    priority: { priorityKey: lane, fairnessKey: attributes.tenant },
    typedSearchAttributes: names.map((name) => ({ key: SEARCH_ATTRIBUTES[name], value: attributes[name] })),
    staticSummary: `Feed ${attributes.feed} (${attributes.mime}), cause ${attributes.cause}`,
  };
}
