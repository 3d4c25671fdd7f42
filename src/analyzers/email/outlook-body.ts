import { decompressRTF } from "@kenjiuno/decompressrtf";
import { htmlToText } from "../html.ts";
import { requireWithin } from "../limits.ts";
import { rtfToText } from "../rtf.ts";
import { merged } from "./alternatives.ts";

/** Outlook keeps a body in up to three forms, and often in only one of them. */
export async function outlookBody({ plain, html, rtf }: { plain?: string; html?: string; rtf?: Uint8Array }) {
  if (plain?.trim() || html?.trim()) return merged([plain ?? "", html ? await htmlToText(html) : ""]);
  return rtf && rtf.length > 16 ? rtfToText(decompressed(Buffer.from(rtf))) : "";
}

function decompressed(rtf: Buffer): Buffer {
  // The library believes the stated length, and would go on through 2 GB of bytes that are not there.
  if (rtf.readUInt32LE(0) > rtf.length + 16) throw new Error("The message is damaged: its body is cut short.");
  requireWithin("bytes of text", rtf.readUInt32LE(4));
  return Buffer.from(decompressRTF([...rtf]));
}
