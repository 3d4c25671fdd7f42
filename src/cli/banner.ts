import { fileURLToPath } from "node:url";
import { ownUrl } from "./client/address.ts";
import type { Addresses } from "./connect.ts";
import type { Settings } from "./settings.ts";

const SAMPLE = fileURLToPath(new URL("../../README.md", import.meta.url));

const quoted = (word: string) => (/^[\w./@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

interface Facts {
  settings: Settings;
  temporal: Addresses["temporal"];
  tokenFile: string;
  newToken?: string;
  signInCode?: string;
}

/** What a person sees when the service is ready. */
export function banner({ settings, temporal, tokenFile, newToken, signInCode }: Facts): string {
  const url = ownUrl(settings);
  const curl = `curl -H "Authorization: Bearer $(cat ${quoted(tokenFile)})"`;
  // A fragment is not sent with the request, so no proxy logs it.
  const app = `${url}/app/${signInCode ? `#code=${signInCode}  (signs you in, once)` : ""}`;
  return `
xixo is running. Ctrl-C stops it.

  Open      ${app}
  API       ${url}  (described at /openapi.json)
  Temporal  ${temporal.ui ?? temporal.address}
  Data      ${settings.XIXO_DATA_DIR}
  Token     ${newToken ? `${newToken}  (kept in ${tokenFile})` : `in ${tokenFile}`}

Add a file, then find it:

  ${curl} -F ${quoted(`file=@${SAMPLE}`)} ${url}/uploads
  ${curl} '${url}/search?q=xixo'
`;
}
