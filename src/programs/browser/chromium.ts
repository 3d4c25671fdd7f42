import type { Browser } from "playwright";
import which from "which";
import { CHROMIUM_NAMES } from "../../embedded/setup/programs.ts";
import { NotRetrieved } from "../../net/failures.ts";

const FLAGS = [
  "--site-per-process",
  "--deny-permission-prompts",
  "--disable-file-system",
  "--disable-notifications",
  "--disable-speech-api",
  "--no-pings",
  "--disable-quic",
  "--disable-domain-reliability",
  // The full browser reads the first of each pair, and the headless shell the second.
  ...["--webrtc-ip-handling-policy", "--force-webrtc-ip-handling-policy"].map(
    (flag) => `${flag}=disable_non_proxied_udp`,
  ),
  "--block-new-web-contents",
  // It would describe each form to Google, through the page's proxy. A scheme that it cannot speak stops that.
  "--autofill-server-url=ftp://invalid/",
  // Only the page's own window has the proxy. Whatever else the browser would call, by name or by address, is not found.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Playwright's defaults that suit a test, and not a stranger's page. */
const UNWANTED = ["--disable-popup-blocking", "--disable-ipc-flooding-protection", "--enable-unsafe-swiftshader"];

export async function findChromium(program?: string): Promise<string> {
  for (const name of program ? [program] : CHROMIUM_NAMES) {
    const found = await which(name, { nothrow: true });
    if (found) return found;
  }
  throw new NotRetrieved(
    program
      ? "XIXO_CHROMIUM does not name a program."
      : "Snapshots need Chromium. Install it, or give its path in XIXO_CHROMIUM.",
  );
}

/** The browser is driven through a pipe and ends when that closes, so it does not outlive even a kill -9. */
export async function launchChromium(program?: string): Promise<Browser> {
  const executablePath = await findChromium(program);
  const { chromium } = await import("playwright");
  const { PATH, HOME, LANG, TMPDIR } = process.env;
  try {
    return await chromium.launch({
      ...{ executablePath, args: FLAGS, ignoreDefaultArgs: UNWANTED, env: { PATH, HOME, LANG, TMPDIR } },
      ...{ handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false },
      // Chromium does not start as root with its sandbox on.
      chromiumSandbox: process.getuid?.() !== 0,
      timeout: 60_000,
    });
  } catch (cause) {
    const sandbox = /sandboxing failed|no usable sandbox/i.test((cause as Error).message);
    const why = sandbox ? ": its sandbox needs user namespaces, or the chromium-sandbox package" : "";
    throw new NotRetrieved(`Chromium did not start${why}.`, { cause });
  }
}
