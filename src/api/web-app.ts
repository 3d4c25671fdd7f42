import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import compression from "compression";
import express, { type Router } from "express";
import { notFound } from "../catalog/refusal.ts";

const BUILT = new URL("../../dist/web/", import.meta.url);
/** What web/vite.config.ts writes wherever the page needs its nonce. */
const PLACEHOLDER = "__NONCE__";

/** Scripts go by nonce and not by 'self', which would take in the scripts that people upload. */
const policy = (nonce: string) =>
  [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    ...["connect-src", "img-src", "media-src", "font-src"].map((kind) => `${kind} 'self'`),
    ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
  ].join("; ");

export function webAppRouter(): Router {
  // An asset's name holds its hash.
  const assets = express.static(fileURLToPath(new URL("assets", BUILT)), { immutable: true, maxAge: "1y" });
  return express
    .Router()
    .use("/assets", compression(), assets, (request) => notFound(`asset ${request.path}`))
    .get("/{*page}", async (_request, response) => {
      const nonce = randomBytes(16).toString("base64url");
      const page = await readFile(new URL("index.html", BUILT), "utf8");
      response
        .set({
          "Content-Security-Policy": policy(nonce),
          "Cache-Control": "no-store",
          "Referrer-Policy": "same-origin",
        })
        .send(page.replaceAll(PLACEHOLDER, nonce));
    });
}
