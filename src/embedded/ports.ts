import { once } from "node:events";
import { createServer } from "node:net";
import { CannotStart } from "./processes.ts";

/** Refuses to go on when a port cannot be listened on, and names the setting that moves it. */
export async function requireFreePort(host: string, port: number, setting: string): Promise<void> {
  const probe = createServer().listen(port, host);
  try {
    await once(probe, "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new CannotStart(
      code === "EADDRINUSE"
        ? `Port ${port} is already in use. Stop what is using it, or set ${setting} to another port.`
        : `Cannot listen on ${host}, port ${port}: ${message}`,
    );
  }
  await once(probe.close(), "close");
}
