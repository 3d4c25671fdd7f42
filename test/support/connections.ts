import { createNetwork } from "../../src/net/network.ts";

/** A connection of a type, made with no service and no catalog. */
export const connected = (type, settings, network = createNetwork({ allowPrivate: true })) =>
  type.connect(type.settings.parse(settings), { key: "direct", network, alone: (_name, _signal, work) => work() });
