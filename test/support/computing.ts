import { question } from "../../src/analyzers/tables/question.ts";
import { inputFor, readers } from "./reading.ts";

const { signal } = new AbortController();

/** Asks a question of a file in a reader process, as the compute route does. */
export async function compute(name, bytes, asked) {
  return readers.run({ question: question.parse(asked), input: await inputFor(name, bytes) }, { signal });
}

export const lines = (...rows) => `${rows.join("\n")}\n`;
