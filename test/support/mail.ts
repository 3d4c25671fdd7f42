// Messages, made for the tests.
import MailComposer from "nodemailer/lib/mail-composer";

const ENVELOPE = { from: "Ines <ines@example.org>", to: "tom@example.org", date: new Date("2024-03-05T09:30:00Z") };

export const composed = (fields): Promise<Buffer> => new MailComposer({ ...ENVELOPE, ...fields }).compile().build();

/** Lines with one byte for each character. */
export const raw = (...lines) => Buffer.from(lines.join("\r\n"), "latin1");

/** The content of each child, by name. */
export const filesOf = ({ children }) => Object.fromEntries(children.map(({ name, bytes }) => [name, String(bytes)]));
