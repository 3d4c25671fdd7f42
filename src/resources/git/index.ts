import { z } from "zod";
import { address, resourceType, secret } from "../type.ts";
import { cloneIn } from "./clone.ts";
import { filesOf } from "./files.ts";
import { tipOf } from "./origin.ts";

export const git = resourceType({
  type: "git",
  summary: "The files on one branch of a git repository, over http or https.",
  settings: z.strictObject({
    url: address("The repository's address, as it is given to git clone."),
    branch: z
      .string()
      .regex(/^[^\s\p{Cc}~^:?*[\\]+$/u, "give a branch's name")
      .optional()
      .describe("The branch, unless it is the repository's default."),
    username: z.string().trim().min(1).default("x-access-token").describe("The name that goes with the token."),
    token: secret("An access token or a password, for a private repository.").optional(),
  }),

  connect(settings, { network, cacheDir }) {
    const tip = (signal: AbortSignal) => tipOf(settings, network, signal);
    return { check: (signal) => tip(signal).then(() => undefined), source: filesOf(cloneIn(cacheDir, tip)) };
  },
});
