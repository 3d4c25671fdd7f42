// A stand-in for one repository on GitHub's REST API, at the path that Enterprise Server gives it.
import { startStandIn } from "./stand-in.ts";

const TOKEN = "ghp_harbour0123456789";
const REPOSITORY = "/api/v3/repos/harbour/tides";
const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

export async function startGithub() {
  const issues = new Map();
  const remarks = new Map();
  let numbers = 0;

  /** GitHub's links name a repository by its id, and Enterprise Server's may name another host. */
  function paged(all, query) {
    const [size, page] = [Math.min(query.per_page ?? 30, 100), Number(query.page ?? 1)];
    const next = new URLSearchParams({ ...query, page: page + 1 });
    const link = `<${github.linkOrigin}/api/v3/repositories/7/issues?${next}>; rel="next"`;
    return { headers: all.length > page * size ? { link } : {}, body: all.slice((page - 1) * size, page * size) };
  }

  const server = await startStandIn(({ path, query, headers }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return { status: 401, body: { message: "Bad credentials" } };
    if (!path.startsWith(`${REPOSITORY}/`)) return NOT_FOUND;
    const [kind, number, list] = path.slice(REPOSITORY.length + 1).split("/");
    const all = [...issues.values()].sort((a, b) => (query.direction === "asc" ? 1 : -1) * (a.number - b.number));
    const wanted = ({ state, updated_at }) =>
      (query.state === "all" || state === "open") && updated_at >= (query.since ?? "");
    if (!number) return paged(all.filter(wanted), query);
    const issue = all.find((one) => one.number === Number(number));
    if (!issue) return Number(number) > numbers ? NOT_FOUND : { status: 410, body: { message: "Deleted" } };
    return list ? paged(remarks.get(`${kind}/${number}/${list}`) ?? [], query) : { body: issue };
  });

  function save(title, fields) {
    const number = issues.get(title)?.number ?? ++numbers;
    issues.set(title, {
      ...{ number, title, body: null, state: "open", user: { login: "ines" }, labels: [], assignees: [], comments: 0 },
      ...{ html_url: `https://git.example/harbour/tides/issues/${number}`, milestone: null, created_at: server.time() },
      ...{ ...issues.get(title), ...fields, updated_at: server.time() },
    });
  }

  const github = Object.assign(server, {
    settings: { base_url: `${server.url}/api/v3/`, repository: "harbour/tides", token: TOKEN },
    linkOrigin: server.url,
    save,
    put(texts) {
      for (const [title, body] of Object.entries(texts)) save(title, { body });
      server.later();
    },
    /** `list` is issues/comments, pulls/reviews or pulls/comments. */
    remark(title, list, remark) {
      const { number, comments } = issues.get(title);
      const key = list.replace("/", `/${number}/`);
      const when = { [list === "pulls/reviews" ? "submitted_at" : "created_at"]: server.time() };
      remarks.set(key, [...(remarks.get(key) ?? []), { user: { login: "omar" }, ...when, ...remark }]);
      save(title, { comments: comments + Number(list === "issues/comments") });
    },
    remove: (title) => issues.delete(title),
  });
  return github;
}
