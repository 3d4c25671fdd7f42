// An issue or a pull request, with everything said on it, as one record.
import { filled, joined } from "../../analyzers/records.ts";
import { absentOn } from "../web-api/failures.ts";
import { gathered, type Listed } from "../web-api/records.ts";
import type { Api } from "./api.ts";

/** Null once the account is deleted. */
type User = { login: string } | null;

export interface Issue {
  number: number;
  title: string;
  body: string | null;
  html_url: string;
  user: User;
  state: string;
  draft?: boolean;
  labels: { name: string }[];
  assignees?: User[] | null;
  milestone: { title: string } | null;
  comments: number;
  created_at: string;
  updated_at: string;
  pull_request?: { merged_at?: string | null };
}

/** A comment, a review with its `state`, or a review's comment on the file at `path`. */
interface Remark {
  user: User;
  body: string | null;
  created_at?: string;
  submitted_at?: string;
  state?: string;
  path?: string;
}

const nameOf = (user: User) => user?.login ?? "ghost";

async function* discussion(api: Api, { number, body, comments, pull_request }: Issue): AsyncGenerator<string> {
  yield body ?? "";
  const lists = [
    ...(comments > 0 ? [`/issues/${number}/comments`] : []),
    ...(pull_request ? [`/pulls/${number}/reviews`, `/pulls/${number}/comments`] : []),
  ];
  for (const list of lists) {
    for await (const { user, body, created_at, submitted_at, state, path } of api.all<Remark>(list)) {
      // A pending review is the token's owner's unsent draft.
      if (state === "PENDING") continue;
      const verdict = state !== "COMMENTED" && state?.toLowerCase().replace("_", " ");
      const heading = joined(", ", [nameOf(user), created_at ?? submitted_at, verdict, path && `on ${path}`]);
      if (body || verdict) yield joined(":\n", [heading, body]);
    }
  }
}

export function asListed(api: Api, repository: string, issue: Issue): Listed {
  const { number, title, html_url, user, labels, assignees, milestone, pull_request } = issue;
  const head = {
    ...{ title, url: html_url, author: nameOf(user), date: issue.created_at },
    fields: filled({
      kind: pull_request ? "pull request" : "issue",
      ...{ repository, number, state: pull_request?.merged_at ? "merged" : issue.state, draft: issue.draft ?? false },
      labels: labels.map(({ name }) => name),
      assignees: assignees?.map(nameOf) ?? [],
      milestone: milestone?.title ?? null,
    }),
  };
  return {
    path: `${repository}#${number}`,
    stamp: [head, issue.body, issue.comments, issue.updated_at],
    async load() {
      const text = await gathered(discussion(api, issue), "\n\n").catch(absentOn(404, 410));
      return text === undefined ? undefined : { ...head, text };
    },
  };
}

/** Reads owner/name#12, #12, 12, or the link to an issue, to a pull request or to a part of either. */
export function numberIn(given: string, repository: string): number | undefined {
  const link = URL.parse(given)?.pathname.match(/^\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)(?:\/|$)/);
  const [, named = repository, number] = link ?? /^(?:([^#]+)#|#)?(\d+)$/.exec(given) ?? [];
  return number && named.toLowerCase() === repository.toLowerCase() ? Number(number) : undefined;
}
