import {
  type Client,
  type Connection,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from "@temporalio/client";
import type { Logger } from "pino";
import type { AddressToSchedule } from "../catalog/addresses.ts";
import type { Analysis } from "../catalog/analyses.ts";
import type { Catalog, Tx } from "../catalog/database.ts";
import type { Run } from "../catalog/runs.ts";
import {
  ANALYSIS_WORKFLOW,
  DELIVERY_DUE,
  type Launch,
  type RuleRef,
  type RunRef,
  SEARCH_ATTRIBUTES,
  SLOT_GRANTED,
  startOptions,
  URGENT_LANE,
} from "./contract.ts";
import { setSchedule } from "./schedules.ts";

export type Workflows = ReturnType<typeof createWorkflows>;

const CALL_MS = 5000;
const KEYWORD = 2;

/**
 * The calls to Temporal that follow a change in Postgres. Those that start, cancel or wake never throw: the row already
 * says what should happen, and the sweep makes the call again if it did not.
 *
 * The instance's id keeps apart the workflows and task queues of databases that share one Temporal namespace.
 */
export function createWorkflows(given: {
  client: Client;
  catalog: Catalog;
  instance: string;
  ui?: string;
  logger: Logger;
}) {
  const { client, catalog, instance, ui, logger } = given;
  const taskQueue = `xixo-${instance}`;
  const idOf = (analysisId: number) => `analysis-${analysisId}-${instance}`;
  const runIdOf = ({ kind, id }: Pick<Run, "kind" | "id">) => `${kind}-${id}-${instance}`;
  const handleOf = (analysisId: number) => client.workflow.getHandle(idOf(analysisId));
  const call = <T>(request: () => Promise<T>, { connection } = client) =>
    connection.withDeadline(Date.now() + CALL_MS, request);
  let starter = client;

  async function attempt(request: () => Promise<unknown>, by = client): Promise<void> {
    await call(request, by).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError || error instanceof WorkflowExecutionAlreadyStartedError) return;
      logger.warn({ err: error }, "Temporal did not answer; the sweep will try again");
    });
  }

  /** What lets an operator find a workflow that is not an analysis, and see what it is. */
  async function labelled(tenantId: number, staticSummary: string) {
    const tenant = catalog.asOwner.selectFrom("tenants").select("key").where("id", "=", tenantId);
    const { key } = await tenant.executeTakeFirstOrThrow();
    return { taskQueue, staticSummary, typedSearchAttributes: [{ key: SEARCH_ATTRIBUTES.tenant, value: key }] };
  }

  async function stateOf(workflowId: string): Promise<"missing" | "running" | "closed"> {
    try {
      const { status } = await call(() => client.workflow.getHandle(workflowId).describe());
      return status.name === "RUNNING" ? "running" : "closed";
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return "missing";
      throw error;
    }
  }

  return {
    taskQueue,
    idOf,
    /** Without a run's id, Temporal's Web UI goes on to the workflow's latest run. */
    urlOf: (workflowId: string) =>
      ui
        ? `${ui.replace(/\/+$/, "")}/namespaces/${encodeURIComponent(client.options.namespace)}/workflows/${workflowId}`
        : null,

    async launchOf(tx: Tx, { id, tenant_id, feed_id, cause, lane }: Analysis): Promise<Launch> {
      const { tenant, mime } = await tx
        .selectFrom("feeds")
        .innerJoin("tenants", "tenants.id", "tenant_id")
        .select(["tenants.key as tenant", "mime"])
        .where("feeds.id", "=", feed_id)
        .executeTakeFirstOrThrow();
      const attributes = { tenant, feed: String(feed_id), cause, mime: mime ?? "" };
      return { ref: { tenantId: tenant_id, analysisId: id }, workflowId: idOf(id), lane, attributes };
    },

    /** With a client on a worker's own connection, each analysis goes straight to that worker, past the task queue. */
    startEagerlyWith: (ofWorker: Client) => void (starter = ofWorker),

    start(launch: Launch) {
      const how = {
        taskQueue,
        workflowIdReusePolicy: "REJECT_DUPLICATE",
        requestEagerStart: starter !== client,
      } as const;
      return attempt(() => starter.workflow.start(ANALYSIS_WORKFLOW, { ...startOptions(launch), ...how }), starter);
    },

    cancel: (analysisId: number) => attempt(() => handleOf(analysisId).cancel()),
    wake: (analysisId: number) => attempt(() => handleOf(analysisId).signal(SLOT_GRANTED)),
    stateOf: (analysisId: number) => stateOf(idOf(analysisId)),

    runIdOf,
    startRun: (run: Run) =>
      attempt(async () =>
        client.workflow.start(run.kind, {
          workflowId: runIdOf(run),
          args: [{ tenantId: run.tenant_id, runId: run.id } satisfies RunRef],
          priority: { priorityKey: URGENT_LANE },
          ...(await labelled(run.tenant_id, `Run ${run.id}, ${run.kind}`)),
          workflowIdReusePolicy: "REJECT_DUPLICATE",
        }),
      ),
    cancelRun: (run: Run) => attempt(() => client.workflow.getHandle(runIdOf(run)).cancel()),
    stateOfRun: (run: Run) => stateOf(runIdOf(run)),

    wakeWebhook: (ref: RuleRef) =>
      attempt(async () =>
        client.workflow.signalWithStart("webhook", {
          workflowId: `webhook-rule-${ref.ruleId}-${instance}`,
          args: [ref],
          signal: DELIVERY_DUE,
          priority: { fairnessKey: String(ref.tenantId) },
          ...(await labelled(ref.tenantId, `Webhook of rule ${ref.ruleId}`)),
        }),
      ),

    /** Does nothing while the tenant's last one is running. */
    startEmbedding: (tenant: { id: number; key: string }) =>
      attempt(async () =>
        client.workflow.start("embedding", {
          workflowId: `embedding-${tenant.id}-${instance}`,
          args: [tenant.id],
          priority: { fairnessKey: tenant.key },
          ...(await labelled(tenant.id, "Embedding of new passages")),
        }),
      ),

    /** The two that set a schedule throw when they fail, so that the sweep does not record it as set. */
    scheduleSync: (resource: { id: number; tenant_id: number; key: string; seconds: number | null }) =>
      call(() =>
        setSchedule(
          client,
          `sync-resource-${resource.id}-${instance}`,
          resource.seconds ? { every_seconds: resource.seconds } : null,
          { workflowType: "scheduledSync", taskQueue, args: [resource.tenant_id, resource.key] },
        ),
      ),

    scheduleAddress: ({ id, tenant_id, feed_id, wanted }: AddressToSchedule) =>
      call(() =>
        setSchedule(client, `address-${id}-${instance}`, wanted, {
          workflowType: "scheduledAddress",
          taskQueue,
          args: [{ tenantId: tenant_id, feedId: feed_id }],
        }),
      ),

    /** The task queue of a model machine. */
    queueOf: (machine: string) => `${taskQueue} ${machine}`,

    async ping(): Promise<void> {
      await call(() => client.workflowService.getSystemInfo({}));
    },
  };
}

/** Registers the search attributes that the namespace does not have yet. */
export async function registerSearchAttributes(connection: Connection, namespace: string): Promise<void> {
  const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace });
  const missing = Object.values(SEARCH_ATTRIBUTES).filter(({ name }) => !(name in customAttributes));
  if (missing.length === 0) return;
  const searchAttributes = Object.fromEntries(missing.map(({ name }) => [name, KEYWORD]));
  await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
}
