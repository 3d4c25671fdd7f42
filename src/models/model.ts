// One model, behind the ways in which Ollama, llama.cpp, vLLM and LM Studio differ.
import { type OpenAI, toFile } from "openai";
import { z } from "zod";
import { call, type Line, ModelFailure } from "./calls.ts";
import { callsWrittenIn, emptyReply, jsonIn, type Reply, replyIn } from "./replies.ts";

export type Message = OpenAI.ChatCompletionMessageParam;
export type Model = ReturnType<typeof createModel>;

/** How much a prompt may hold: its tokens, and the share of its pictures to send. */
export interface Room {
  tokens: number;
  share: number;
}

export type Prompt = (room: Room) => Message[];

/** The options that each model has refused. It lasts as long as its process. */
export type Refusals = Map<string, string[]>;

interface ModelOptions extends Line {
  client: OpenAI;
  model: string;
  refusals: Refusals;
}

/** Left free for the answer. */
const REPLY_TOKENS = 600;
const SMALLEST_SHARE = 1 / 8;
const TOO_MUCH = /context (length|size|window)|too (long|large|many)|exceed|at most \d+ image/i;

const transcription = z.object({
  text: z.string(),
  segments: z.array(z.object({ start: z.number(), text: z.string() })).catch([]),
});

const embedded = z.object({
  data: z.array(z.object({ index: z.int().catch(0), embedding: z.array(z.number()).min(1) })),
});
/** A text that is refused as too long at this length is not refused for its length. */
const SHORTEST_SPLIT = 100;

export function createModel({ client, model, refusals, ...line }: ModelOptions) {
  const { base_url, context_tokens, routine_effort } = line.settings;
  const routine = routine_effort ? { reasoning_effort: routine_effort } : {};

  /** Leaves options out, as few as will do, until the server takes the request. Remembers which. */
  async function negotiate<T>(kind: string, options: object, send: (options: object) => Promise<T>): Promise<T> {
    const name = `${base_url} ${model} ${kind}`;
    const known = refusals.get(name) ?? [];
    const offered = Object.keys(options).filter((option) => !known.includes(option));
    let first: unknown;
    for (const dropped of [[], ...offered.map((option) => [option]), ...(offered.length > 1 ? [offered] : [])]) {
      const kept = Object.entries(options).filter(([option]) => offered.includes(option) && !dropped.includes(option));
      try {
        const reply = await send(Object.fromEntries(kept));
        refusals.set(name, [...known, ...dropped]);
        return reply;
      } catch (error) {
        if (!(error instanceof ModelFailure) || error.kind !== "refused" || TOO_MUCH.test(error.message)) throw error;
        first ??= error;
      }
    }
    throw first;
  }

  /** Asks again with a smaller prompt when it was too long. Some servers show that only by an answer that is no use. */
  async function chat<T>(prompt: Prompt, fixed: object, options: object, read: (reply: Reply) => T | undefined) {
    for (let share = 1; ; share /= 2) {
      const messages = prompt({ tokens: (context_tokens - REPLY_TOKENS) * share, share });
      const send = (taken: object) =>
        call(line, asText(messages), async (signal) => {
          const reply = replyIn(
            await client.chat.completions.create({ model, messages, ...fixed, ...taken }, { signal }),
          );
          return [reply, [reply.content || reply.thoughts, ...reply.calls.map(callAsText)].join("\n").trim()];
        });
      try {
        const answer = read(await negotiate("chat", options, send));
        if (answer !== undefined) return answer;
        if (share < 1)
          throw new ModelFailure("failed", "The model's reply was empty, or not in the form that was asked for.");
      } catch (error) {
        if (!(error instanceof ModelFailure && TOO_MUCH.test(error.message)) || share <= SMALLEST_SHARE) throw error;
      }
    }
  }

  /** llama.cpp refuses an input of over 512 tokens. Such a text gets the sum of its halves' vectors. */
  async function embed(texts: string[]): Promise<number[][]> {
    try {
      return await call(line, `${texts.length} texts to embed`, async (signal) => {
        // The package's default is base64, which it would decode even from a server that answered with numbers.
        const request = { model, input: texts, encoding_format: "float" } as const;
        const body: unknown = await client.embeddings.create(request, { signal });
        const data = embedded.safeParse(body).data?.data;
        if (data?.length !== texts.length) throw emptyReply(body);
        return [data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding), ""];
      });
    } catch (error) {
      if (!(error instanceof ModelFailure && TOO_MUCH.test(error.message))) throw error;
      if (texts.length > 1) {
        const half = Math.ceil(texts.length / 2);
        return [...(await embed(texts.slice(0, half))), ...(await embed(texts.slice(half)))];
      }
      const letters = Array.from(texts.join(""));
      if (letters.length <= SHORTEST_SPLIT) throw error;
      const [first = [], second = []] = await embed([letters.splice(0, letters.length / 2).join(""), letters.join("")]);
      return [first.map((value, at) => value + (second[at] ?? 0))];
    }
  }

  return {
    embed,

    /** `asked` is the form that the model is held to where the server can, and `accepted` what is taken from it. */
    structured<T>(prompt: Prompt, asked: z.ZodType, accepted: z.ZodType<T>): Promise<T> {
      const { $schema, ...schema } = z.toJSONSchema(asked);
      const response_format = { type: "json_schema", json_schema: { name: "answer", strict: true, schema } };
      const read = ({ content, thoughts }: Reply) => jsonIn(content || thoughts, accepted);
      return chat(prompt, {}, { ...routine, response_format }, read);
    },

    plain: (prompt: Prompt): Promise<string> => chat(prompt, {}, routine, ({ content }) => content || undefined),

    /** Ollama refuses tools for a model that has none. Work that can do without them then goes on without. */
    converse(prompt: Prompt, tools: OpenAI.ChatCompletionTool[], { canDoWithout = false }): Promise<Reply> {
      const offer = tools.length > 0 ? { tools } : {};
      return chat(prompt, canDoWithout ? {} : offer, canDoWithout ? offer : {}, (reply) => {
        const written = reply.calls.length === 0 ? callsWrittenIn(reply.content) : [];
        return written.length > 0 ? { ...reply, content: "", calls: written } : reply;
      });
    },

    /** What is said in a WAV file, with the second at which each stretch starts. Not every server gives those. */
    transcribe(wav: Buffer, about: string): Promise<{ start: number; text: string }[]> {
      return negotiate("transcription", { response_format: "verbose_json" }, (taken) =>
        call(line, about, async (signal) => {
          const file = await toFile(wav, "audio.wav", { type: "audio/wav" });
          const body: unknown = await client.audio.transcriptions.create({ model, file, ...taken }, { signal });
          const { data } = transcription.safeParse(body);
          if (!data) throw emptyReply(body);
          return [data.segments.length > 0 ? data.segments : [{ start: 0, text: data.text }], data.text];
        }),
      );
    },
  };
}

const callAsText = (made: OpenAI.ChatCompletionMessageToolCall) =>
  made.type === "function" ? `${made.function.name}(${made.function.arguments})` : "";

function asText(messages: Message[]): string {
  const said = messages.map((message) => {
    const { role, content } = message;
    const parts =
      typeof content === "string" ? [content] : (content ?? []).map((part) => ("text" in part ? part.text : "[image]"));
    const calls = message.role === "assistant" ? (message.tool_calls ?? []).map(callAsText) : [];
    return `${role}: ${[...parts, ...calls].join("\n").trim()}`;
  });
  return said.join("\n\n");
}
