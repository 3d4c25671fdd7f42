import { add } from "./add.ts";
import { ask } from "./ask.ts";
import { doctor } from "./doctor.ts";
import { replay } from "./replay.ts";
import { search } from "./search.ts";
import { show } from "./show.ts";
import { status } from "./status.ts";
import { sync } from "./sync.ts";
import { token } from "./token.ts";

/** The commands that use only the public API, in the order of the help. */
export const CLIENT_COMMANDS = [add, sync, search, show, ask, status, replay, token, doctor];
