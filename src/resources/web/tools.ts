import type { Download } from "../../net/download.ts";
import type { Browser } from "../../programs/browser.ts";

export interface PageText {
  title: string;
  text: string;
}

/** What a process has once, for all of its web resources. */
export interface WebTools {
  browser: Browser;
  /** Parses a download outside the service's own process. */
  textOf: (download: Download, signal: AbortSignal) => Promise<PageText>;
}
