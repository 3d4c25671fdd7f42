import { execa, ExecaError } from "execa";

/** Runs a program to its end and returns what it printed. A failure's message is the program's own last word. */
export async function run(program: string, args: string[], signal: AbortSignal): Promise<string> {
  try {
    return (await execa(program, args, { cancelSignal: signal, stdin: "ignore", stripFinalNewline: false })).stdout;
  } catch (error) {
    if (!(error instanceof ExecaError)) throw error;
    if (error.code === "ENOENT") throw new Error(`${program} is not installed`, { cause: error });
    if (error.isMaxBuffer) throw new Error(`${program} gave more than 100 MB of output`, { cause: error });
    const lastWord = String(error.stderr).trim().split("\n").at(-1);
    throw new Error(lastWord || `${program} stopped unexpectedly`, { cause: error });
  }
}
