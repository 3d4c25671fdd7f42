// One shape for a message, whichever format it was saved in.

export interface Headers {
  subject?: string;
  from?: string;
  to?: string;
  cc?: string;
  bcc?: string;
  /** In ISO 8601, or as it was written if that cannot be read. */
  date?: string;
  message_id?: string;
}

export interface Attachment {
  name?: string;
  declared?: string;
  content: Uint8Array;
}

export interface Mail {
  headers: Headers;
  body: string;
  attachments: Attachment[];
  encrypted?: boolean;
}

const NAMED_BY_SUBJECT = 100;

export const dateOf = (written?: string): string | undefined =>
  written && /\d{2}/.test(written) && Number.isFinite(Date.parse(written)) ? new Date(written).toISOString() : written;

/** A file name for a message that has none of its own. */
export function nameBySubject(subject: string | undefined, extension: string): string | undefined {
  const stem = subject?.replace(/[\s/\\\p{Cc}]+/gu, " ").slice(0, NAMED_BY_SUBJECT);
  return stem?.trim() ? `${stem.trim().toWellFormed()}.${extension}` : undefined;
}
