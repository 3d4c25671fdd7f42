import type { ColumnType, Generated } from "kysely";

export const FEED_TYPES = ["xixo:file", "xixo:note", "xixo:address", "xixo:tag", "xixo:mime"] as const;
export const CAUSES = ["upload", "sync", "keep", "schedule", "manual", "ask", "edge"] as const;
export const STATUSES = ["queued", "running", "done", "failed", "cancelled", "gated"] as const;
export const RUN_KINDS = ["sync", "fetch", "snapshot", "apply", "withdraw"] as const;
export const DELIVERY_STATUSES = ["pending", "delivered", "failed"] as const;
export const ROLES = ["original", "thumbnail", "hires"] as const;

export type FeedType = (typeof FEED_TYPES)[number];
export type Cause = (typeof CAUSES)[number];
export type Status = (typeof STATUSES)[number];
export type Role = (typeof ROLES)[number];

export interface StepError {
  kind: "unreadable" | "unreachable" | "nowhere" | "model";
  message: string;
}

export type Schedule = { every_seconds: number } | { cron: string; time_zone: string };

/** Written as JSON text, read as a value. */
type Json<T, Written = string> = ColumnType<T, Written, Written>;

interface Owned {
  tenant_id: Generated<number>;
}

interface Row extends Owned {
  id: Generated<number>;
}

interface Place {
  page: number | null;
  label: string | null;
}

/** The tables of migrations/, where their columns are explained. */
export interface Tables {
  instance: {
    id: string;
    alive_at: Date;
    key_check: string | null;
    namespace_id: string | null;
    homes: Json<Partial<Record<"stores" | "staging", { mark: string; service: string; where: string }>>>;
  };
  tenants: { id: Generated<number>; key: string; settings: Json<unknown, string | undefined> };
  sessions: Owned & { hash: string; kind: "cookie" | "code"; token_hash: string; expires_at: Date };
  tokens: Row & {
    name: string;
    hash: string;
    scopes: string[];
    is_owner: Generated<boolean>;
    created_at: Generated<Date>;
  };
  resources: Row & {
    key: string;
    type: string;
    settings: Json<Record<string, unknown>>;
    secrets: string | null;
    internal: Generated<boolean>;
    from_environment: Generated<boolean>;
    default_storage: Generated<boolean>;
    default_backend: Generated<boolean>;
    accepts: Generated<string[]>;
    max_bytes: number | null;
    archived: Generated<boolean>;
    away: Generated<boolean>;
    problem: string | null;
    checked_at: Date | null;
    sync_seconds: number | null;
    scheduled_seconds: number | null;
    synced_at: Date | null;
    since: Json<unknown, string | null | undefined>;
  };
  feeds: Row & {
    type: FeedType;
    key: string;
    title: string | null;
    mime: string | null;
    path: string | null;
    source: string | null;
    digest: string | null;
    size: number | null;
    staged: string | null;
    parent_id: number | null;
    root_id: number | null;
    depth: Generated<number>;
    timeout_seconds: number | null;
    created_at: Generated<Date>;
    changed_at: Generated<Date>;
  };
  feed_references: Row & {
    feed_id: number;
    resource_id: number;
    role: Role;
    path: string;
    mime: string;
    version: string;
    digest: string | null;
    written: string | null;
    kept: Generated<boolean>;
    changed_at: Generated<Date>;
    seen_at: Generated<Date>;
    analyzed_at: Date | null;
    gone_at: Date | null;
  };
  record_contents: Owned & { reference_id: number; content: Buffer };
  discarded_files: Row & { resource_id: number; path: string };
  edges: Owned & { feed_id: number; other_id: number; step: string };
  analyses: Row & {
    feed_id: number;
    parent_id: number | null;
    cause: Cause;
    lane: number;
    forced: Generated<string[]>;
    status: Generated<Status>;
    error: string | null;
    queued_at: Generated<Date>;
    created_at: Generated<Date>;
    started_at: Date | null;
    finished_at: Date | null;
    deadline_at: Date | null;
    time_left: unknown;
    slot: "wanted" | "granted" | "held" | null;
    machine: string | null;
    errand_step: string | null;
    errand_backend: string | null;
    errand_model: string | null;
    considered: Generated<boolean>;
    conversation: Json<unknown, string | null | undefined>;
    workflow: Generated<"pending" | "open" | "closed">;
    run_id: string | null;
    log_size: Generated<number>;
  };
  turns: Row & {
    analysis_id: number;
    step: string;
    model: string;
    request: string;
    reply: string | null;
    error: string | null;
    started_at: Date;
    finished_at: Generated<Date>;
  };
  exchanges: Row & {
    feed_id: number;
    analysis_id: number | null;
    question: string;
    answer: string | null;
    error: string | null;
    source: "catalog" | "web" | null;
    drew_on: Json<number[], string | undefined>;
    unverified: Generated<string[]>;
    asked_at: Generated<Date>;
  };
  addresses: Row & {
    feed_id: number | null;
    prompt: string;
    turns: number;
    schedule: Json<Schedule | null, string | null | undefined>;
    paused: boolean;
    scheduled: Json<unknown, string | null | undefined>;
  };
  missed: Owned & { feed_id: number; resource_id: number; attempts: number; due_at: Date | null };
  runs: Row & {
    kind: (typeof RUN_KINDS)[number];
    resource_id: number | null;
    status: Generated<Status>;
    error: string | null;
    feed_id: number | null;
    request: Json<unknown, string | null | undefined>;
    cursor: Json<unknown, string | null | undefined>;
    seen: Generated<number>;
    changed: Generated<number>;
    gone: Generated<number>;
    created_at: Generated<Date>;
    finished_at: Date | null;
  };
  rules: Row & {
    name: string;
    enabled: Generated<boolean>;
    position: number;
    conditions: Json<Partial<Record<"mime" | "kind" | "tag" | "path" | "text", string>>>;
    tags: Generated<string[]>;
    connect: Json<number[], string | undefined>;
    webhook: string | null;
    webhook_gone: Generated<boolean>;
    rests_until: Date | null;
    created_at: Generated<Date>;
  };
  deliveries: Row & {
    rule_id: number;
    feed_id: number;
    digest: string;
    message_id: Generated<string>;
    body: string;
    status: Generated<(typeof DELIVERY_STATUSES)[number]>;
    attempts: Generated<number>;
    error: string | null;
    created_at: Generated<Date>;
    attempted_at: Date | null;
    due_at: Date | null;
  };
  run_pages: Owned & { run_id: number; seen: number[]; spared: string[] };
  analysis_events: Row & { analysis_id: number; status: Status; line: string | null; at: Generated<Date> };
  step_results: Row & {
    name: string;
    digest: string;
    basis: string;
    feed_id: number | null;
    started_at: Date;
    finished_at: Generated<Date>;
    result: Json<unknown, string | null>;
    result_size: number;
    error: Json<StepError | null, string | null>;
  };
  sections: Row & Place & { result_id: number; continues: boolean; size: number; text: string };
  analysis_steps: Owned & { analysis_id: number; name: string; result_id: number; cached: boolean };
  feed_steps: Owned & { feed_id: number; name: string; result_id: number };
  checkpoints: Owned & { digest: string; name: string; basis: string; part: number; result: Json<unknown> };
  passages: Row & Place & { feed_id: number; result_id: number | null; weight: string; body: string; words: string };
}
