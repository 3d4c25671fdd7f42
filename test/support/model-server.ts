// A stand-in for a model machine. It speaks OpenAI's protocol, holds one model at a time, charges for loading another,
// and can take on the quirks of each server that xixo supports.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import getPort from "get-port";
import multer from "multer";

export const SUMMARY = {
  summary: "A letter about mooring fees.",
  kind: "Letter",
  entities: ["Harbour Office"],
  tags: ["boats"],
};

export const toolCall = (name, args) => ({ type: "function", function: { name, arguments: JSON.stringify(args) } });
export const failure = (status, message) => ({ status, body: { error: { message } } });

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
const imagesIn = ({ messages }) =>
  messages.flatMap(({ content }) =>
    Array.isArray(content) ? content.flatMap((part) => part.image_url?.url ?? []) : [],
  );
const asText = ({ function: { name, arguments: args } }) =>
  `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`;

/** What each server refuses, and how it wraps what its model says. */
const QUIRKS = {
  plain: {},
  ollama: {
    refuse: ({ body }) =>
      (body.reasoning_effort ?? "none") !== "none" && failure(400, `"${body.model}" does not support thinking`),
    wrap: (message) => ({ ...message, reasoning: 'A draft: {"summary": "Not this."}' }),
    segments: false,
  },
  "llama.cpp": {
    refuse: ({ body, prompt, input }) =>
      (input?.some((text) => Buffer.byteLength(text) > 2000) && failure(500, "input is too large to process")) ||
      (body.response_format === "verbose_json" && failure(400, "Only 'json' response_format is supported")) ||
      (prompt.length > 6000 && failure(400, "the request exceeds the available context size")),
    wrap: (message) => ({ ...message, content: `<think>{"summary": "Not this."}</think>\n${message.content ?? ""}` }),
    segments: false,
  },
  vllm: {
    refuse: ({ body, images }) =>
      (![undefined, "low", "medium", "high"].includes(body.reasoning_effort) &&
        failure(400, "Input should be 'low'")) ||
      (images.length > 1 && failure(400, "At most 1 image(s) may be provided in one prompt.")),
  },
  "lm studio": {
    refuse: ({ body, prompt }) =>
      (body.response_format?.type === "json_object" && failure(400, "'response_format.type' must be 'json_schema'")) ||
      (prompt.length > 7000 && { status: 200, body: { error: "The prompt is greater than the context length" } }),
    wrap: ({ content, tool_calls }, { body }) =>
      body.response_format
        ? { content: "", reasoning_content: content }
        : { content: content ?? tool_calls.map(asText).join("\n") },
  },
};

const SYNONYMS = { automobile: "car", vehicle: "car", physician: "doctor", vessel: "boat", bill: "invoice" };

/** A sum of one fixed direction for each word. Like a real model's, all its vectors also lean one way. */
export function embeddingOf(text) {
  const direction = (word) => [...createHash("shake256", { outputLength: 256 }).update(word).digest()];
  const words = (text.toLowerCase().match(/\p{L}{3,}/gu) ?? []).map((word) => word.replace(/s$/, ""));
  const meant = [...new Set(words.map((word) => (Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : word)))];
  const directions = meant.map(direction);
  return direction("").map((lean, at) =>
    directions.reduce((sum, one) => sum + (one[at] - 127.5) / Math.sqrt(meant.length), lean - 127.5),
  );
}

function usualAnswer({ kind, body }) {
  if (kind === "embedding") return [body.input].flat().map(embeddingOf);
  if (kind === "transcript")
    return [
      { start: 0, text: "Good morning." },
      { start: 1.5, text: "The ferry is late." },
    ];
  return kind === "summary" ? JSON.stringify(SUMMARY) : kind === "agent" ? "Nothing to add." : "A striped test card.";
}

async function callIn(request) {
  const { headers } = request;
  if (request.url.endsWith("/audio/transcriptions")) {
    await promisify(multer().single("file"))(request, undefined);
    const { body, file } = request;
    return { kind: "transcript", headers, body, model: body.model, prompt: "", images: [], wav: file.buffer };
  }
  const body = JSON.parse(await text(request));
  if (request.url.endsWith("/embeddings"))
    return { kind: "embedding", headers, body, model: body.model, prompt: "", images: [], input: [body.input].flat() };
  const prompt = body.messages.map(textOf).join("\n");
  const kind = prompt.startsWith("You catalog")
    ? "summary"
    : prompt.startsWith("This is one frame")
      ? "scene"
      : "agent";
  const turn = body.messages.filter(({ role }) => role === "assistant").length + 1;
  return { kind, headers, body, model: body.model, prompt, images: imagesIn(body), turn };
}

/**
 * `answer` gets each call, and may return text, tool calls, a transcript's segments, vectors, a `failure`, or nothing for the
 * usual answer.
 */
export async function startModelServer(options = {}) {
  const port = await getPort();
  const machine = {
    ...{ url: `http://127.0.0.1:${port}/v1`, quirks: "plain", callMs: 0, loadMs: 0, answer: (call) => call.usual },
    ...{ calls: JSON.parse("[]"), loads: 0, loaded: "", atOnce: 0, mostAtOnce: 0, gate: Promise.resolve() },
    ...options,
    /** Holds every call until the function that it returns is called. */
    hold() {
      const opened = new AbortController();
      machine.gate = once(opened.signal, "abort").then(() => undefined);
      return () => opened.abort();
    },
    wake: () => once(server.listen(port, "127.0.0.1"), "listening"),
    async sleep() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };

  async function replyTo(call) {
    const { refuse, wrap = (message) => message, segments = true } = QUIRKS[machine.quirks];
    const refusal = refuse?.(call);
    if (refusal) return refusal;
    await machine.gate;
    if (machine.loaded !== call.model) {
      Object.assign(machine, { loaded: call.model, loads: machine.loads + 1 });
      await sleep(machine.loadMs);
    }
    await sleep(machine.callMs);

    const said = (await machine.answer(call)) ?? usualAnswer(call);
    if (said.status) return said;
    if (call.kind === "embedding")
      return { status: 200, body: { object: "list", data: said.map((embedding, index) => ({ index, embedding })) } };
    if (call.kind === "transcript") {
      return {
        status: 200,
        body: { text: said.map(({ text }) => text).join(" "), ...(segments && { segments: said }) },
      };
    }
    const calls = Array.isArray(said) && said.map((made, index) => ({ id: `call-${call.turn}-${index}`, ...made }));
    const message = wrap(calls ? { content: null, tool_calls: calls } : { content: said }, call);
    return {
      status: 200,
      body: { object: "chat.completion", choices: [{ index: 0, message: { role: "assistant", ...message } }] },
    };
  }

  async function serve(request, response) {
    const send = ({ status, body }) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(typeof body === "string" ? body : JSON.stringify(body));
    if (request.url === "/v1/models")
      return send({ status: 200, body: { data: ["small:latest", "large", "eyes", "ears"].map((id) => ({ id })) } });

    const call = Object.assign(await callIn(request), { startedAt: performance.now(), endedAt: NaN });
    machine.calls.push(call);
    machine.mostAtOnce = Math.max(machine.mostAtOnce, ++machine.atOnce);
    response.on("close", () => machine.atOnce--);
    const reply = await replyTo(call);
    call.endedAt = performance.now();
    return send(reply);
  }

  const server = createServer({ requestTimeout: 0 }, (request, response) => void serve(request, response));
  await machine.wake();
  server.unref();
  return machine;
}
