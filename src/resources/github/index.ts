import { z } from "zod";
import { address, resourceType, secret } from "../type.ts";
import { absentOn, explaining } from "../web-api/failures.ts";
import { entriesOf, recordsFrom } from "../web-api/records.ts";
import { WALK_PATIENCE } from "../web-api/retries.ts";
import { openApi, type Query } from "./api.ts";
import { asListed, type Issue, numberIn } from "./issues.ts";

interface Since {
  changedAfter: string;
  /** When everything was last listed. */
  listedAt: number;
}

interface Cursor {
  query?: Query;
  complete: boolean;
  /** What this walk will return, fixed by its first page. */
  since?: Since;
}

/** Changes do not include what was deleted or transferred, which only a whole listing shows. */
const LIST_ALL_EVERY_MS = 24 * 60 * 60_000;
/** A change may take a moment to show in listings. */
const OVERLAP_MS = 60_000;

/** In the order of creation, an issue that changes during the walk cannot push another onto a page already read. */
const LISTING = { state: "all", sort: "created", direction: "asc", per_page: "100" };

const ADVICE = {
  401: "The token was refused.",
  403: "The token needs to read the repository's issues and pull requests.",
  404: "The repository does not exist, or the token may not see it.",
};

export const github = resourceType({
  type: "github",
  summary: "The issues and pull requests of a GitHub repository, with their comments and reviews.",
  settings: z.strictObject({
    repository: z
      .string()
      .trim()
      .regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, "Give it as owner/name.")
      .describe("The repository, as owner/name."),
    token: secret(
      "An access token. Without one, GitHub allows 60 requests an hour, to public repositories.",
    ).optional(),
    base_url: address("The API's address. GitHub Enterprise Server's ends in /api/v3.").default(
      "https://api.github.com",
    ),
  }),

  connect(settings, { network }) {
    async function check(signal: AbortSignal) {
      await (await openApi(settings, network, { signal })).get("/issues", { per_page: "1" });
      return undefined;
    }

    return recordsFrom({
      explain: explaining(settings.base_url, "what GitHub's API sends", ADVICE),
      check,

      async *walk(from, signal) {
        const api = await openApi(settings, network, { signal, patience: WALK_PATIENCE });
        const last = from.since as Since | undefined;
        const recent = last && Date.now() - last.listedAt < LIST_ALL_EVERY_MS ? last : undefined;
        let cursor = (from.cursor as Cursor | undefined) ?? {
          query: { ...LISTING, ...(recent && { since: recent.changedAfter }) },
          complete: !recent,
        };
        while (cursor.query) {
          const { data, next, at } = await api.get("/issues", cursor.query);
          const listed = (data as Issue[]).map((issue) => asListed(api, settings.repository, issue));
          const changedAfter = new Date(at - OVERLAP_MS).toISOString().replace(/\.\d+/, "");
          const since = cursor.since ?? { changedAfter, listedAt: recent?.listedAt ?? Date.now() };
          cursor = { query: listed.length > 0 ? next : undefined, complete: cursor.complete, since };
          yield { entries: await entriesOf(listed, from.known), cursor };
        }
        return { complete: cursor.complete, since: cursor.since };
      },

      async locate(given, signal) {
        const number = numberIn(given, settings.repository);
        if (!number) return undefined;
        const api = await openApi(settings, network, { signal });
        const issue = (await api.get(`/issues/${number}`).catch(absentOn(404, 410)))?.data as Issue | undefined;
        // A repository that is hidden from the token answers 404 too.
        if (!issue) return check(signal);
        // A transferred issue redirects to its new number in another repository.
        return issue.number === number ? asListed(api, settings.repository, issue) : undefined;
      },
    });
  },
});
