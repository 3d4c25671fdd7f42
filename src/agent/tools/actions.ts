// A tool whose argument `do` picks one of several actions, each with scopes of its own.
import { z } from "zod";
import { requireScopes, type Scope } from "../../catalog/tokens.ts";
import { type Caller, reach, type Tool, tool } from "./tool.ts";

export interface Action<Args> {
  /** Its part of the tool's description. */
  does: string;
  takes: (keyof Args & string)[];
  scopes: Scope[];
  writes?: boolean;
  /** Whatever leaves for another server counts as the web. */
  side?: "catalog" | "web";
  run(caller: Caller, args: Args): Promise<unknown>;
}

const eitherOf = new Intl.ListFormat("en", { type: "disjunction" });

export function toolOfActions<Name extends string, Args extends { do: Name }>(
  name: string,
  purpose: string,
  args: Tool<Args>["args"],
  actions: Record<Name, Action<Args>>,
): Tool {
  const all = Object.keys(actions) as Name[];

  function offering(names: Name[]): Tool {
    const offered = names.map((one) => actions[one]);
    const taken = Object.entries(args.shape).filter(([key]) =>
      offered.some(({ takes }) => takes.some((one) => one === key)),
    );
    return tool<Args>({
      name,
      description: `${purpose}: ${eitherOf.format(offered.map(({ does }) => does))}.`,
      scopes: offered.flatMap(({ scopes }) => scopes.slice(0, 1)),
      args: z.strictObject({ do: z.enum(names), ...Object.fromEntries(taken) }) as unknown as typeof args,
      effects: offered.flatMap(({ writes, side }) => [
        ...(writes ? (["writes"] as const) : []),
        ...(side === "web" ? [side] : []),
      ]),
      narrowed: ({ scopes }) =>
        offering(all.filter((one) => actions[one].scopes.every((scope) => scopes.includes(scope)))),
      run(caller, given) {
        const action = actions[given.do];
        requireScopes(caller.grant, action.scopes);
        if (action.side) reach(caller, action.side);
        return action.run(caller, given);
      },
    });
  }
  return offering(all);
}
