import { parseCookie } from "cookie";
import type { CookieOptions, Request, Response } from "express";
import { Refusal } from "../catalog/refusal.ts";
import { LIFETIME_DAYS } from "../catalog/sessions.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** A browser keeps one set of cookies for all the ports of a host, so each instance's is named for its port. */
const nameFor = ({ headers, socket }: Request) => `xixo_${/:(\d+)$/.exec(headers.host ?? "")?.[1] ?? socket.localPort}`;

/** The page's own origin says whether a TLS proxy stands in front, so none has to be configured. */
const optionsFor = ({ headers }: Request): CookieOptions => ({
  httpOnly: true,
  sameSite: "strict",
  secure: headers.origin?.startsWith("https:"),
});

/** SameSite is not enough: another port of the same host, or another subdomain, counts as the same site. */
export function requireOwnPage(request: Request): void {
  const { origin = "", host, "sec-fetch-site": site } = request.headers;
  const reads = ["GET", "HEAD"].includes(request.method);
  // Browsers send Sec-Fetch-Site only to https and to loopback. It is "none" for an address that the person typed.
  const own = site ? site === "same-origin" || (reads && site === "none") : reads || URL.parse(origin)?.host === host;
  // Chromium opens a PDF in this origin whatever its policy says. A form in it could post, but cannot set a header.
  const scripted = reads || "x-requested-with" in request.headers;
  if (!own || !scripted)
    throw new Refusal("forbidden", "cross_origin", "Only the web app's own pages may use its cookie.");
}

export function cookieOf(request: Request): string | undefined {
  const cookie = parseCookie(request.headers.cookie ?? "")[nameFor(request)];
  if (cookie) requireOwnPage(request);
  return cookie;
}

export function setCookie(request: Request, response: Response, cookie: string): void {
  response.cookie(nameFor(request), cookie, { ...optionsFor(request), maxAge: LIFETIME_DAYS.cookie * DAY_MS });
}

export function clearCookie(request: Request, response: Response): void {
  response.clearCookie(nameFor(request), optionsFor(request));
}
