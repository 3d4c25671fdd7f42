import { basename } from "node:path";
import { execa, ExecaError } from "execa";

export interface Output {
  stdout: string;
  stderr: string;
}

/** Runs a program to its end and returns what it printed. A failure's message is the program's own last word. */
export async function run(program: string, args: string[], signal: AbortSignal): Promise<Output> {
  try {
    return await execa(program, args, { cancelSignal: signal, stdin: "ignore", stripFinalNewline: false });
  } catch (error) {
    if (!(error instanceof ExecaError)) throw error;
    const name = basename(program);
    if (error.code === "ENOENT") throw new Error(`${name} is not installed`, { cause: error });
    if (error.isMaxBuffer) throw new Error(`${name} gave more than 100 MB of output`, { cause: error });
    const lastWord = String(error.stderr).trim().split("\n").at(-1);
    throw new Error(lastWord || `${name} stopped unexpectedly`, { cause: error });
  }
}
