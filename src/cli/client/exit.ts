/** Scripts rely on these numbers. */
export const EXIT = {
  failed: { code: 1, meaning: "something that was asked for failed or was refused" },
  usage: { code: 2, meaning: "the command line is wrong" },
  unreachable: { code: 3, meaning: "the service is not running, or did not answer" },
  token: { code: 4, meaning: "the token is missing, unknown, or lacks a scope" },
  not_found: { code: 5, meaning: "there is no such feed, analysis, resource or token, or a search found nothing" },
};

export type Reason = keyof typeof EXIT;

/** Why a command ends early, worded for the person who ran it. */
export class Failure extends Error {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Lets the command go on, and sets the code that it will end with. */
export function endAs(reason: Reason): void {
  process.exitCode = EXIT[reason].code;
}
