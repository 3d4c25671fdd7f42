// The API as a client sees it.

export function clientFor(url, token) {
  async function call(method, path, body?, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body instanceof FormData || typeof body === "string" ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    const answer = JSON.parse(isJson ? String(bytes) : JSON.stringify(String(bytes)));
    return { status: response.status, headers: response.headers, body: answer, bytes };
  }

  /** The body of a reply that must be a success. */
  async function ok(replying) {
    const { status, body } = await replying;
    if (status >= 300) throw new Error(`${status}: ${JSON.stringify(body)}`);
    return body;
  }

  function tryUpload(path, bytes) {
    const form = new FormData();
    form.set("file", new Blob([bytes]), "upload");
    form.set("path", path);
    return call("POST", "/uploads", form);
  }

  const get = (path) => ok(call("GET", path));
  const post = (path, body = {}) => ok(call("POST", path, body));
  const upload = (path, bytes) => ok(tryUpload(path, bytes));
  const ended = ({ analysis_id }) => get(`/analyses/${analysis_id}?wait=150`);

  /** Waits for an analysis, and gives it with its feed and that feed's text. */
  async function outcome(opened) {
    const analysis = await ended(opened);
    const [feed, text] = await Promise.all(["", "/text"].map((part) => get(`/feeds/${analysis.feed_id}${part}`)));
    return { analysis, feed, text };
  }

  return {
    ...{ url, token, call, get, post, tryUpload, upload, ended, outcome },
    put: (path, body) => ok(call("PUT", path, body)),
    patch: (path, body) => ok(call("PATCH", path, body)),
    analyze: async (path, bytes) => outcome(await upload(path, bytes)),
    again: async ({ id }, force?) => outcome(await post(`/feeds/${id}/analyses`, { force })),
    attach: (type, key, settings, options = {}) => post("/resources", { type, key, settings, ...options }),
    sync: async (key) => get(`/runs/${(await post(`/resources/${key}/sync`)).run_id}?wait=150`),
    count: async (status) => (await get(`/analyses?limit=1&status=${status}`)).total,
    found: async (query) => (await get(`/search?q=${encodeURIComponent(query)}`)).results.map(({ key }) => key),
    async content({ references }, role = "original") {
      return (await call("GET", `/references/${references.find((one) => one.role === role).id}/content`)).bytes;
    },
  };
}

/** The names of the steps that an analysis ran, as against those that it reused. */
export const ranIn = ({ steps }) =>
  Object.keys(steps)
    .filter((name) => !steps[name].cached)
    .sort();
