import { z } from "zod";
import { Refusal } from "../../catalog/refusal.ts";
import type { Grant } from "../../catalog/tokens.ts";
import { NowhereToGo } from "../../intake/placement.ts";
import { RefusedAddress } from "../../net/network.ts";
import { Unreachable } from "../../resources/source.ts";
import { connect } from "./connect.ts";
import { feed } from "./feed.ts";
import { resource } from "./resource.ts";
import { search } from "./search.ts";
import { type Caller, refuse, type Tool } from "./tool.ts";

const TOOLS = [search, feed, connect, resource];

export const toolsFor = ({ scopes }: Grant): Tool[] =>
  TOOLS.filter((tool) => tool.scopes.some((scope) => scopes.includes(scope)));

/** A tool's arguments as JSON Schema, without the bounds that would only take up a small model's context. */
export function parametersOf({ args }: Tool): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(args, {
    override({ jsonSchema }) {
      for (const bound of ["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "maxItems"]) {
        Reflect.deleteProperty(jsonSchema, bound);
      }
    },
  });
  return schema;
}

/** A bad call is not thrown: its caller is told what was wrong, and may try again. */
export async function callTool(
  caller: Caller,
  name: string,
  args: unknown,
  offered = toolsFor(caller.grant),
): Promise<{ ok: boolean; text: string }> {
  try {
    const tool = offered.find((candidate) => candidate.name === name);
    if (!tool) refuse(`There is no such tool. There are: ${offered.map((one) => one.name).join(", ")}.`);
    if (!(args instanceof Object)) refuse("The arguments must be a JSON object.");
    // Small models fill in every field, with null or nothing where they have nothing to say.
    const parsed = tool.args.safeParse(
      Object.fromEntries(Object.entries(args).filter(([, value]) => (value ?? "") !== "")),
    );
    if (!parsed.success) refuse(z.prettifyError(parsed.error));
    return {
      ok: true,
      text: JSON.stringify(await tool.run(caller, parsed.data), (_key, value: unknown) => value ?? undefined),
    };
  } catch (error) {
    if (![Refusal, Unreachable, NowhereToGo, RefusedAddress].some((kind) => error instanceof kind)) throw error;
    return { ok: false, text: JSON.stringify({ error: (error as Error).message }) };
  }
}
