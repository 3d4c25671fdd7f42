// The agent's loop, one turn at a time. Its whole state is the conversation, which is saved between turns.
import type { Message, Model, Room } from "../models/model.ts";
import { fenced, tokensIn, within } from "../models/prompts.ts";
import type { ToolCall } from "../models/replies.ts";
import { callTool, parametersOf, toolsFor } from "./tools/index.ts";
import type { Caller, Confinement } from "./tools/tool.ts";

export interface Conversation {
  messages: Message[];
  /** What was found for a question. It stands before that, cut to fit. */
  evidence?: string;
  /** The calls of the last reply that have not been carried out. */
  pending: ToolCall[];
  turnsLeft: number;
  failuresInARow: number;
  agent: Confinement;
}

export interface Answer {
  said: string | null;
  /** Why the agent stopped. */
  reason: "answered" | "out of turns" | "three failed calls in a row";
}

const MAX_FAILURES = 3;
const MAX_RESULT = 8000;
const MAX_CALLS_IN_A_TURN = 16;
const SMALLEST_CUT = 60;

export function startConversation(
  prompt: { system: string; user: string },
  turns: number,
  agent: Confinement,
): Conversation {
  const messages: Message[] = [
    { role: "system", content: prompt.system },
    { role: "user", content: prompt.user },
  ];
  return { messages, pending: [], turnsLeft: turns, failuresInARow: 0, agent };
}

/** Asks the model once and carries out its calls. Returns the answer when the agent has stopped. */
export async function takeTurn(
  model: Model,
  caller: Caller,
  talk: Conversation,
  save: () => Promise<unknown>,
  offered = toolsFor(caller.grant),
) {
  if (talk.pending.length === 0) {
    const isLast = --talk.turnsLeft === 0;
    const tools = (isLast ? [] : offered)
      .map((tool) => tool.narrowed?.(caller.grant) ?? tool)
      .map((tool) => ({
        type: "function" as const,
        function: { name: tool.name, description: tool.description, parameters: parametersOf(tool) },
      }));
    const taken = tokensIn(JSON.stringify(tools));
    const { content, calls } = await model.converse(
      (room) => fitted(withEvidence(talk, room, taken), room, taken),
      tools,
      { canDoWithout: talk.evidence !== undefined },
    );
    if (calls.length === 0 || isLast) {
      return { said: content || null, reason: calls.length === 0 ? "answered" : "out of turns" } satisfies Answer;
    }
    talk.pending = calls.slice(0, MAX_CALLS_IN_A_TURN);
    talk.messages.push({ role: "assistant", content, tool_calls: talk.pending.map(resendable) });
    await save();
  }

  for (let call = talk.pending.shift(); call; call = talk.pending.shift()) {
    const { ok, text } = await callTool(
      { ...caller, agent: talk.agent },
      call.function.name,
      argumentsOf(call),
      offered,
    );
    talk.messages.push({ role: "tool", tool_call_id: call.id, content: text.slice(0, MAX_RESULT).toWellFormed() });
    talk.failuresInARow = ok ? 0 : talk.failuresInARow + 1;
    if (talk.failuresInARow === MAX_FAILURES)
      return { said: null, reason: "three failed calls in a row" } satisfies Answer;
    await save();
  }
  return undefined;
}

function argumentsOf(call: ToolCall): unknown {
  try {
    return JSON.parse(call.function.arguments || "{}");
  } catch {
    return undefined;
  }
}

/** Ollama and vLLM refuse a history that holds arguments which are not a JSON object. */
function resendable(call: ToolCall): ToolCall {
  const given = argumentsOf(call);
  return { ...call, function: { ...call.function, arguments: JSON.stringify(given instanceof Object ? given : {}) } };
}

function withEvidence({ messages, evidence }: Conversation, { tokens }: Room, taken: number): Message[] {
  if (evidence === undefined) return messages;
  const fitting = within(Math.max(tokens / 4, tokens - taken - tokensIn(JSON.stringify(messages))), evidence);
  return messages.map((message, index) =>
    index === 1
      ? { role: "user", content: `The evidence:\n${fenced(fitting)}\n\n${message.content as string}` }
      : message,
  );
}

/** Shortens the tools' results, the oldest first, until the conversation fits. */
function fitted(messages: Message[], room: Room, taken: number): Message[] {
  let excess = taken + tokensIn(JSON.stringify(messages)) - room.tokens;
  return messages.map((message) => {
    if (excess <= 0 || message.role !== "tool" || typeof message.content !== "string") return message;
    const size = tokensIn(message.content);
    if (size <= SMALLEST_CUT) return message;
    const kept = Math.max(SMALLEST_CUT, size - excess);
    excess -= size - kept;
    return { ...message, content: `${within(kept, message.content)}… (cut to fit)` };
  });
}
