import type { Request, Response } from "express";
import type { z } from "zod";
import type { InTenant } from "../catalog/database.ts";
import type { Grant, Scope } from "../catalog/tokens.ts";
import type { Services } from "./services.ts";

type Replies = Record<number, z.ZodType>;

export interface Call<Params = unknown, Query = unknown, Body = unknown> {
  services: Services;
  grant: Grant;
  /** Runs a transaction as the token's tenant. */
  inTenant: InTenant;
  params: Params;
  query: Query;
  body: Body;
  request: Request;
  response: Response;
  /** Aborts when the reply has been sent or the caller has gone. */
  signal: AbortSignal;
}

/** One declaration gives a route its validation, its types and its OpenAPI entry. */
export interface Route<Params = unknown, Query = unknown, Body = unknown, R extends Replies = Replies> {
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  operationId: string;
  summary: string;
  /** Of several, a token needs all. */
  scope: Scope | Scope[];
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Describes a multipart body, which the handler reads itself. */
  form?: z.ZodType;
  /** By status. What the handler returns is sent under the status whose schema it fits. */
  replies: R;
  /** The content type of a reply that the handler sends itself, in which case it returns nothing. */
  produces?: string;
  handle(call: Call<Params, Query, Body>): Promise<NoInfer<z.input<R[keyof R]>>> | Promise<void>;
}

/** For a change whose reply shows what was changed, which a token that may only add things must not see. */
export const EDITING: Scope[] = ["xixo:catalog:write", "xixo:catalog:read"];

export const route = <Params, Query, Body, R extends Replies>(declared: Route<Params, Query, Body, R>) =>
  declared as unknown as Route;
