import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { components, operations, paths } from "#api";

export type Schemas = components["schemas"];
export type Feed = Schemas["Feed"];
export type Analysis = Schemas["Analysis"];
export type Resource = Schemas["Resource"];

/** What a GET of this path answers. */
export type Reply<Path extends keyof paths> = paths[Path] extends {
  get: { responses: { 200: { content: { "application/json": infer Body } } } };
}
  ? Body
  : never;

/** The body that an operation takes. */
export type Sent<Name extends keyof operations> =
  NonNullable<operations[Name]["requestBody"]> extends { content: { "application/json": infer Body } } ? Body : never;

/** The service said no, or with the status 0, nothing at all. */
export class Refused extends Error {
  readonly status: number;
  readonly code?: string;

  constructor(status: number, body?: Partial<Schemas["Error"]> | null) {
    super(
      body?.error?.message ?? (status ? `The server answered ${status}.` : "xixo cannot be reached. Is it running?"),
    );
    this.status = status;
    this.code = body?.error?.code;
  }
}

/** The service takes the cookie for a change only with this header. */
export const OWN_PAGE = ["X-Requested-With", "xixo"] as const;

/** Every call gives its data or throws. */
export const client = createFetchClient<paths>({
  headers: Object.fromEntries([OWN_PAGE]),
  async fetch(request) {
    const response = await fetch(request).catch((error: unknown) => {
      throw request.signal.aborted ? error : new Refused(0);
    });
    if (response.ok) return response;
    throw new Refused(response.status, (await response.json().catch(() => null)) as Schemas["Error"] | null);
  },
});

export const api = createQueryHooks(client);

export const dataOf = async <Data>(call: Promise<{ data?: Data }>) => (await call).data as Data;

export const byId = (id: number) => ({ params: { path: { id } } });

/** The options that follow a list's `next`. */
export const PAGED = {
  pageParamName: "after",
  initialPageParam: null,
  getNextPageParam: ({ next }: { next: number | null }) => next,
};

export const contentUrl = (referenceId: number) => `/references/${referenceId}/content`;
