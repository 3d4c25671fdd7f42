import { devNull } from "node:os";
import { execa } from "execa";

export type GitConfig = [name: string, value: string][];

const ALWAYS: GitConfig = [
  ["core.hooksPath", devNull],
  ["http.followRedirects", "false"],
  ["gc.autoDetach", "false"],
  ["maintenance.autoDetach", "false"],
];

/**
 * Starts git on a bare repository, with none of the operator's settings, credentials or proxies. `config` goes through
 * the environment, which other users cannot read as they can a command line.
 */
export function git(repository: string, args: string[], signal: AbortSignal, config: GitConfig = [], buffer = true) {
  const settings = [...ALWAYS, ...config];
  const env = {
    ...{ PATH: process.env.PATH, LC_ALL: "C", GIT_DIR: repository, GIT_SSL_CAINFO: process.env.GIT_SSL_CAINFO },
    ...{ GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_COUNT: String(settings.length) },
    ...{ GIT_ALLOW_PROTOCOL: "http:https", GIT_TERMINAL_PROMPT: "0", GIT_LITERAL_PATHSPECS: "1" },
    ...Object.fromEntries(settings.map(([name], index) => [`GIT_CONFIG_KEY_${index}`, name])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
  return execa("git", args, {
    env,
    extendEnv: false,
    stdin: "ignore",
    cancelSignal: signal,
    buffer: { stdout: buffer },
  });
}

/** Whether git is there, and knows http.curloptResolve. One before 2.37 would ignore it, and look the host up itself. */
export async function gitCanPin(signal: AbortSignal): Promise<boolean> {
  const { stdout } = await git(devNull, ["version"], signal).catch(() => ({ stdout: "" }));
  const [major = 0, minor = 0] = stdout.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || (major === 2 && minor >= 37);
}
