import { setTimeout as sleep } from "node:timers/promises";
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "#api";
import { type Address, findAddress } from "./address.ts";
import { Failure, type Reason } from "./exit.ts";

export type Feed = components["schemas"]["Feed"];
export type Analysis = components["schemas"]["Analysis"];
export type Run = components["schemas"]["Run"];
export type Resource = components["schemas"]["Resource"];

type Request<Data> = (client: Client<paths>) => Promise<{ data?: Data; error?: unknown; response: Response }>;

/** Makes a request, and gives its reply's body or throws a `Failure`. */
export type Api = Awaited<ReturnType<typeof connect>>;

const REASONS: Record<number, Reason> = { 401: "token", 403: "token", 404: "not_found" };
const RATE_LIMITED = 429;

export async function connect(given: Partial<Address>) {
  const { url, token } = await findAddress(given);
  // Were a redirect allowed, fetch would also keep all of an upload in memory, so as to send it again.
  const client = createClient<paths>({
    baseUrl: url,
    headers: { authorization: `Bearer ${token}` },
    redirect: "error",
  });

  async function call<Data>(request: Request<Data>): Promise<NonNullable<Data>> {
    const { data, error, response } = await request(client).catch((thrown: unknown) => {
      const { cause = thrown } = thrown as Error;
      if (cause instanceof Failure) throw cause;
      const { message, code = "" } = cause as NodeJS.ErrnoException;
      throw new Failure(
        "unreachable",
        `xixo did not answer at ${url} (${message || code}). Is \`xixo serve\` running?`,
      );
    });
    if (response.ok) return data as NonNullable<Data>;
    if (response.status === RATE_LIMITED) {
      await sleep(1000 * (Number(response.headers.get("retry-after")) || 1));
      return call(request);
    }
    const message = (error as Partial<components["schemas"]["Error"]> | undefined)?.error?.message;
    if (message) throw new Failure(REASONS[response.status] ?? "failed", message);
    throw new Failure(
      response.status === 413 ? "failed" : "unreachable",
      `${url} answered ${response.status} ${response.statusText}, and not as xixo does. Is it a proxy or another program?`,
    );
  }
  return Object.assign(call, { url });
}

/** How long one request waits for something to end. Proxies commonly give up at a minute. */
export const WAIT_SECONDS = 30;

export const isOpen = ({ status }: { status: string }) => status === "queued" || status === "running";

/** Reads something again and again until it has ended. */
export async function untilEnded<Work extends { status: string }>(read: () => Promise<Work>): Promise<Work> {
  for (;;) {
    const work = await read();
    if (!isOpen(work)) return work;
  }
}

export const feedOf = (api: Api, id: number) => api((to) => to.GET("/feeds/{id}", { params: { path: { id } } }));

export const analysisOf = (api: Api, id: number, wait = WAIT_SECONDS) =>
  api((to) => to.GET("/analyses/{id}", { params: { path: { id }, query: { wait } } }));

export const runOf = (api: Api, id: number, wait = WAIT_SECONDS) =>
  api((to) => to.GET("/runs/{id}", { params: { path: { id }, query: { wait } } }));
