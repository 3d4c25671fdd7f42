// An outside Temporal: how to reach it, and what its namespace must have.
import { readFileSync } from "node:fs";
import { type Client, type Connection, isGrpcServiceError } from "@temporalio/client";
import { z } from "zod";
import { CannotStart } from "../embedded/processes.ts";
import { SEARCH_ATTRIBUTES } from "../intake/contract.ts";
import { registerSearchAttributes } from "../intake/workflows.ts";

const INVALID_ARGUMENT = 3;
const NOT_FOUND = 5;

/** The variables are those of Temporal's own CLI. Any of the TLS ones turns TLS on, as an API key does. */
export function temporalAccessIn(env: NodeJS.ProcessEnv) {
  function pem(name: string): Buffer | undefined {
    const [path, data] = [env[`TEMPORAL_TLS_${name}_PATH`], env[`TEMPORAL_TLS_${name}_DATA`]];
    try {
      return path ? readFileSync(path) : data === undefined ? undefined : Buffer.from(data);
    } catch (error) {
      throw new CannotStart(`TEMPORAL_TLS_${name}_PATH: ${(error as Error).message}`);
    }
  }
  // The embedded one has neither, whatever the same shell has set for Temporal's CLI.
  if (!env.TEMPORAL_ADDRESS) return {};

  const { TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS_SERVER_NAME: serverNameOverride } = env;
  const [serverRootCACertificate, crt, key] = ["SERVER_CA_CERT", "CLIENT_CERT", "CLIENT_KEY"].map(pem);
  if (!crt !== !key) {
    throw new CannotStart("Give both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.");
  }
  const wanted = z.stringbool().optional().safeParse(env.TEMPORAL_TLS);
  if (!wanted.success) throw new CannotStart("TEMPORAL_TLS: give true or false");
  const isSecure = wanted.data ?? [apiKey, serverNameOverride, serverRootCACertificate, crt].some(Boolean);
  const tls = { serverNameOverride, serverRootCACertificate, clientCertPair: crt && key && { crt, key } };
  return { apiKey, tls: isSecure && tls };
}

const hasCode = (error: unknown, code: number) => isGrpcServiceError(error) && error.code.valueOf() === code;

export async function namespaceIdOf(client: Client): Promise<string> {
  const { namespace } = client.options;
  const { namespaceInfo } = await client.workflowService.describeNamespace({ namespace }).catch((error: unknown) => {
    if (!hasCode(error, NOT_FOUND)) throw error;
    throw new CannotStart(
      `Temporal has no namespace "${namespace}". Change TEMPORAL_NAMESPACE, or run:\n` +
        `  temporal operator namespace create --namespace ${namespace} --retention 30d`,
    );
  });
  return namespaceInfo?.id ?? "";
}

/** Registers our search attributes. Where only an administrator may, it says what to run unless they are there. */
export async function prepareNamespace(client: Client, connection: Connection): Promise<void> {
  const { namespace } = client.options;
  try {
    await registerSearchAttributes(connection, namespace);
  } catch {
    const missing = [];
    for (const { name } of Object.values(SEARCH_ATTRIBUTES)) {
      if (!(await canSearchBy(client, name))) missing.push(`--name ${name} --type Keyword`);
    }
    if (missing.length === 0) return;
    throw new CannotStart(
      `xixo may not add search attributes to the namespace "${namespace}". Have its administrator run this, or add ` +
        `them in Temporal Cloud's settings:\n` +
        `  temporal operator search-attribute create --namespace ${namespace} ${missing.join(" ")}`,
    );
  }
}

const canSearchBy = ({ workflowService, options }: Client, name: string) =>
  workflowService.countWorkflowExecutions({ namespace: options.namespace, query: `${name} = "none"` }).then(
    () => true,
    (error: unknown) => (hasCode(error, INVALID_ARGUMENT) ? false : Promise.reject(error as Error)),
  );
