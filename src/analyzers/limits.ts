export const MB = 1024 * 1024;

const LIMITS = {
  "bytes of text": 64 * MB,
  "bytes in an email": 150 * MB,
  "pages to read by OCR": 2000,
  attachments: 1000,
  pixels: 300_000_000,
  "expanded bytes": 20 * 1024 * MB,
};

/** A feed this many levels below an upload has no children of its own. */
export const MAX_DEPTH = 4;
/** A longer listing is counted in full, and kept up to here. */
export const LISTED_ENTRIES = 10_000;
export const READER_SECONDS = 5 * 60;
export const READER_HEAP_MB = 1024;
/** For a reader process, and for each program that it runs. */
export const READER_MEMORY_MB = 3072;

export function requireWithin(limit: keyof typeof LIMITS, amount: number): void {
  if (amount > LIMITS[limit]) {
    throw new Error(`The file is past the limit of ${LIMITS[limit].toLocaleString("en")} ${limit}.`);
  }
}
