// Reads what models really send: JSON among thoughts and code fences, and tool calls that the server left as text.
import { z } from "zod";
import { ModelFailure } from "./calls.ts";

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface Reply {
  content: string;
  thoughts: string;
  calls: ToolCall[];
}

const text = z.string().catch("");
const asJson = z.unknown().transform((value) => (typeof value === "string" ? value : JSON.stringify(value ?? {})));
const toolCall = z.object({ name: z.string(), arguments: asJson });

const message = z.object({
  content: z
    .array(z.object({ text }))
    .transform((parts) => parts.map((part) => part.text).join(""))
    .or(text),
  reasoning: text,
  reasoning_content: text,
  tool_calls: z.array(z.object({ id: text, function: toolCall })).catch([]),
});
const completion = z.object({ choices: z.tuple([z.object({ message })], z.unknown()) });
const complaint = z.object({
  error: z
    .object({ message: z.string() })
    .transform((error) => error.message)
    .or(z.string()),
});

const MAX_BRACES_TRIED = 30;

export function replyIn(body: unknown): Reply {
  const said = completion.safeParse(body).data?.choices[0].message;
  if (!said) throw emptyReply(body);
  // A template that opens the thought itself leaves only the closing tag in the content.
  const [, thought = "", content = ""] = /^(?:([^]*)<\/think>)?([^]*?)(?:<think>[^]*)?$/.exec(said.content) ?? [];
  return {
    content: content.trim(),
    thoughts: said.reasoning || said.reasoning_content || thought,
    calls: said.tool_calls.map((call, index) => ({ ...call, id: call.id || `call_${index}`, type: "function" })),
  };
}

export function emptyReply(body: unknown): ModelFailure {
  const why = complaint.safeParse(body).data?.error.slice(0, 400);
  return new ModelFailure("failed", why ? `The server answered with an error: ${why}` : "The model's reply was empty.");
}

/** The last JSON object in a text that fits a schema. Any before it are drafts. */
export function jsonIn<T>(said: string, schema: z.ZodType<T>): T | undefined {
  const places = (brace: RegExp) => [...said.matchAll(brace)].map(({ index }) => index);
  const starts = places(/\{/g);
  const likely = new Set([...starts.slice(-MAX_BRACES_TRIED).reverse(), ...starts.slice(0, MAX_BRACES_TRIED)]);
  for (const end of places(/\}/g).slice(-MAX_BRACES_TRIED).reverse()) {
    for (const start of likely) {
      try {
        return schema.parse(JSON.parse(said.slice(start, end + 1)));
      } catch {
        // These two braces are not a pair, or hold something else.
      }
    }
  }
  return undefined;
}

const written = z.object({ name: z.string(), arguments: z.unknown().optional(), parameters: z.unknown().optional() });

/** The calls that a model wrote into its content, as `<tool_call>` blocks or as nothing but JSON. */
export function callsWrittenIn(content: string): ToolCall[] {
  const tagged = content.split(/<tool_call>|\[TOOL_REQUEST\]/).slice(1);
  const blocks = tagged.length > 0 ? tagged : /^(```\w*\s*)?\{/.test(content) ? [content] : [];
  return blocks.flatMap((block, index) => {
    const call = jsonIn(
      block,
      written.refine((found) => found.arguments ?? found.parameters),
    );
    if (!call) return [];
    const made = { name: call.name, arguments: asJson.parse(call.arguments ?? call.parameters) };
    return { id: `call_${index}`, type: "function", function: made };
  });
}
