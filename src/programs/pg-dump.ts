import { join } from "node:path";
import { execa } from "execa";
import { postgresInstallations } from "../embedded/postgres-programs.ts";
import { CannotStart } from "../embedded/processes.ts";

/** Each reads its own version of Postgres and earlier ones, and writes for its own and later. So the oldest is best. */
export function postgresTool(name: "pg_dump" | "pg_restore", oldest: number) {
  const found = postgresInstallations(name).findLast(({ major }) => major >= oldest);
  if (!found) {
    throw new CannotStart(
      `This needs ${name} ${oldest} or later. Install it, as Debian's postgresql-client-${oldest}.`,
    );
  }
  const { bin, major } = found;

  async function run(databaseUrl: string, args: string[], cancelSignal: AbortSignal): Promise<void> {
    // Any user of the machine can read a program's arguments.
    const url = new URL(databaseUrl);
    const password = url.searchParams.get("password") ?? decodeURIComponent(url.password);
    url.password = "";
    if (url.searchParams.has("password")) url.searchParams.delete("password");
    const options = { env: password ? { PGPASSWORD: password } : {}, reject: false, cancelSignal };
    const { failed, stderr } = await execa(
      join(bin, name),
      ["--no-password", `--dbname=${url.href}`, ...args],
      options,
    );
    if (failed) throw new CannotStart(`${name} failed: ${stderr}`);
  }
  return { major, run };
}
