import { Command, Option } from "commander";
import type { operations } from "#api";
import { connect } from "../client/api.ts";
import { clientCommand, report, type Shared, whole } from "../client/command.ts";
import { dim, table, warn } from "../client/terminal.ts";

type Scope = NonNullable<operations["createToken"]["requestBody"]>["content"]["application/json"]["scopes"][number];
type Short<Full> = Full extends `xixo:${infer Name}` ? Name : never;

const SCOPES: Short<Scope>[] = [
  "catalog:read",
  "catalog:write",
  "resources:read",
  "resources:command",
  "web:read",
  "admin",
];

const create = clientCommand("create", "make a token, and print it this once", [
  "xixo token create dashboard",
  "xixo token create scanner --scope catalog:read catalog:write",
])
  .argument("<name>", "what it is for")
  .addOption(new Option("--scope <scope...>", "what it may do").choices(SCOPES).default(["catalog:read"]))
  .action(async (name: string, options: Shared & { scope: Short<Scope>[] }) => {
    const api = await connect(options);
    const scopes = options.scope.map((scope) => `xixo:${scope}` as const);
    const made = await api((to) => to.POST("/tokens", { body: { name, scopes } }));
    report(options, made, [made.token]);
    if (!options.json) warn(dim(`This is token ${made.id}, for ${options.scope.join(", ")}. It is not shown again.`));
  });

const list = clientCommand("list", "list the tokens, without their secrets", ["xixo token list"]).action(
  async (options: Shared) => {
    const api = await connect(options);
    const listed = await api((to) => to.GET("/tokens"));
    const rows = listed.tokens.map(({ id, name, created_at, scopes }) => [
      ...[String(id), name, created_at.slice(0, 10)],
      scopes.join(" ").replaceAll("xixo:", ""),
    ]);
    report(options, listed, table([["Token", "Name", "Made", "Scopes"].map(dim), ...rows]));
  },
);

const revoke = clientCommand("revoke", "make a token useless at once", ["xixo token revoke 3"])
  .argument("<token>", "its number, as `xixo token list` prints it", whole)
  .action(async (id: number, options: Shared) => {
    const api = await connect(options);
    const revoked = await api((to) => to.DELETE("/tokens/{id}", { params: { path: { id } } }));
    report(options, revoked, [`Revoked token ${id} (${revoked.name}).`]);
  });

export const token = new Command("token")
  .description("create, list and revoke tokens")
  .addCommand(create)
  .addCommand(list)
  .addCommand(revoke);
