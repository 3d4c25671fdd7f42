// Git follows no redirect and looks up no name. Both are done here, behind the address check, and git is told the result.
import type { LookupAddress } from "node:dns";
import { devNull } from "node:os";
import { promisify } from "node:util";
import { MAX_REDIRECTS, type Network } from "../../net/network.ts";
import { git, gitCanPin, type GitConfig } from "../../programs/git.ts";
import { basicAuth, failureAt, limited, SILENCE_MS } from "../remote.ts";
import { Unreachable } from "../source.ts";

interface Origin {
  url: string;
  branch?: string;
  username: string;
  token?: string;
}

/** Where a branch is now, and what git needs in order to fetch it. */
export interface Tip {
  url: string;
  config: GitConfig;
  ref: string;
  commit: string;
}

const ADVERTISEMENT = "/info/refs?service=git-upload-pack";

/** Follows redirects to the repository. The token goes only to the origin that it was given for. */
async function locate({ url, username, token }: Origin, network: Network, signal: AbortSignal) {
  const { origin, pathname } = new URL(url);
  let next = origin + pathname.replace(/\/+$/, "") + ADVERTISEMENT;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const at = await network.check(next);
    const authorization = at.origin === origin && token && basicAuth(username, token);
    const headers = { "git-protocol": "version=2", "user-agent": "git/xixo", ...(authorization && { authorization }) };
    const response = await network.fetch(at, { headers, redirect: "manual", signal });
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (location && response.status >= 300 && response.status < 400) {
      next = new URL(location, at).href;
    } else if (!response.ok) {
      throw failureAt(at.origin, undefined, response.status);
    } else if (at.href.endsWith(ADVERTISEMENT) && response.headers.get("content-type")?.includes("git-upload-pack")) {
      const config: GitConfig = authorization ? [["http.extraHeader", `Authorization: ${authorization}`]] : [];
      return { url: at.href.slice(0, -ADVERTISEMENT.length), config: [...config, ...(await pinned(at, network))] };
    } else {
      throw new Unreachable(`${at.origin} has no git repository at that path.`);
    }
  }
  throw new Unreachable(`${origin} redirected more than ${MAX_REDIRECTS} times.`);
}

async function pinned(url: URL, network: Network): Promise<GitConfig> {
  const checked = (await promisify(await network.pin(url))(url.hostname, { all: true })) as LookupAddress[];
  const addresses = checked.map(({ address, family }) => (family === 6 ? `[${address}]` : address));
  return [
    // For any host, so that it does not matter how curl spells this one.
    ["http.curloptResolve", `*:${url.port || (url.protocol === "https:" ? 443 : 80)}:${addresses.join()}`],
    ["http.lowSpeedLimit", "1"],
    ["http.lowSpeedTime", String(SILENCE_MS / 1000)],
  ];
}

export async function tipOf(origin: Origin, network: Network, signal: AbortSignal): Promise<Tip> {
  const [server, limit] = [new URL(origin.url).origin, limited(signal)];
  try {
    const { url, config } = await locate(origin, network, limit);
    if (!(await gitCanPin(limit))) throw new Unreachable("This needs git 2.37 or later on xixo's machine.");
    const ref = origin.branch ? `refs/heads/${origin.branch}` : "HEAD";
    const { stdout } = await git(devNull, ["ls-remote", url, ref], limit, config);
    const [commit] = stdout.split("\n").flatMap((line) => (line.endsWith(`\t${ref}`) ? line.split("\t") : []));
    if (!commit)
      throw new Unreachable(`The repository has no ${origin.branch ? `branch ${origin.branch}` : "commits"}.`);
    return { url, config, ref, commit };
  } catch (error) {
    throw failureAt(server, error);
  }
}
