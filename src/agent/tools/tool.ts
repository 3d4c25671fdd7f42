import type { z } from "zod";
import { getAnalysis, isOpen } from "../../catalog/analyses.ts";
import type { Tx } from "../../catalog/database.ts";
import { lockFeeds } from "../../catalog/feeds.ts";
import { Refusal } from "../../catalog/refusal.ts";
import { type Grant, requireScopes, type Scope } from "../../catalog/tokens.ts";
import type { Intake } from "../../intake/services.ts";

/** What holds an agent in, whatever the text that it reads may tell it. */
export interface Confinement {
  analysisId: number;
  feedId: number;
  /** The notes that it has created. */
  notes: number[];
  /** The first of the two that it reads closes the other, so that no text can make it send private data out. */
  has_read?: "catalog" | "web";
}

/** Who calls a tool: a client with a token, or an agent in an analysis. */
export interface Caller {
  intake: Intake;
  grant: Grant;
  signal: AbortSignal;
  agent?: Confinement;
}

/** One definition gives a tool to the agent and to MCP. */
export interface Tool<Args = unknown> {
  name: string;
  description: string;
  /** A caller with none of these is not offered it. */
  scopes: Scope[];
  args: z.ZodObject & z.ZodType<Args>;
  run(caller: Caller, args: Args): Promise<unknown>;
  /** What it may do besides reading what xixo holds. */
  effects?: ("writes" | "web")[];
  /** The tool as it is shown to one caller, without the actions that the grant does not allow. */
  narrowed?(grant: Grant): Tool;
}

export const tool = <Args>(declared: Tool<Args>) => declared as unknown as Tool;

export function refuse(message: string): never {
  throw new Refusal("invalid", "refused", message);
}

export const needed = <T>(value: T | undefined, name: string): T => value ?? refuse(`This call needs "${name}".`);

export function reach({ agent }: Caller, side: "catalog" | "web"): void {
  if (agent && (agent.has_read ??= side) !== side) {
    refuse(`This run has read the ${agent.has_read}, so the ${side} is closed to it.`);
  }
}

export function reading<T>(caller: Caller, work: (tx: Tx) => Promise<T>) {
  requireScopes(caller.grant, ["xixo:catalog:read"]);
  reach(caller, "catalog");
  return caller.intake.catalog.asTenant(caller.grant.tenantId, work);
}

/** The feed that a call is about, which for an agent is its own unless it names another. */
export const subject = ({ agent }: Caller, given?: number) => needed(given ?? agent?.feedId, "feed_id");

export function requireWritable({ grant, agent }: Caller, feedId: number): void {
  requireScopes(grant, ["xixo:catalog:write"]);
  if (agent && feedId !== agent.feedId && !agent.notes.includes(feedId)) {
    refuse(`This run may change only feed ${agent.feedId} and notes that it made.`);
  }
}

/** A transaction in which the caller may change a feed, and join it to `others`. */
export function changing<T>(
  caller: Caller,
  feedId: number,
  work: (tx: Tx) => Promise<T>,
  others: number[] = [],
): Promise<T> {
  requireWritable(caller, feedId);
  return caller.intake.catalog.asTenant(caller.grant.tenantId, async (tx) => {
    await lockFeeds(tx, [feedId, ...others]);
    if (caller.agent && !isOpen(await getAnalysis(tx, caller.agent.analysisId))) refuse("This run has been stopped.");
    return work(tx);
  });
}
