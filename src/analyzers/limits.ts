export const MB = 1024 * 1024;

const LIMITS = {
  "bytes of text": 150 * MB,
  "characters of text": 250_000_000,
  "bytes in an email": 150 * MB,
  "bytes in a document": 500 * MB,
  "pages to read by OCR": 2000,
  attachments: 1000,
  "parts in an email": 10_000,
  "messages in a mailbox": 200_000,
  "entries in a document": 50_000,
  "expanded bytes in a document": 2048 * MB,
  "expanded bytes in an archive": 20 * 1024 * MB,
  "bytes in one part of a document": 300 * MB,
  "levels of nesting": 500,
  "unclosed HTML elements": 20_000,
  tables: 10_000,
  columns: 16_384,
  "characters in a row": 10_000_000,
  "repeated cells": 20_000_000,
  pixels: 300_000_000,
};

/** A feed this many levels below an upload has no children of its own. */
export const MAX_DEPTH = 4;
/** A longer listing is counted in full, and kept up to here. */
export const LISTED_ENTRIES = 10_000;
/** The details hold this many events or contacts. The text holds them all. */
export const LISTED_RECORDS = 1000;
/** A repeating event lists this many of its dates, beside its rule. */
export const LISTED_OCCURRENCES = 20;
/** `tables` keeps this many rows of a sheet. Its shape and a computation cover them all. */
export const KEPT_ROWS = 5000;
export const READER_SECONDS = 5 * 60;
export const READER_HEAP_MB = 1024;
/** For a reader process, and for each program that it runs. */
export const READER_MEMORY_MB = 3072;

export function requireWithin(limit: keyof typeof LIMITS, amount: number): void {
  if (amount > LIMITS[limit]) {
    throw new Error(`The file is past the limit of ${LIMITS[limit].toLocaleString("en")} ${limit}.`);
  }
}
