import type { Analyzer, Input, Text } from "../analyzer.ts";
import { LISTED_RECORDS, MB } from "../limits.ts";
import { asLines } from "../records.ts";

const read = async (input: Input) => (await import("./cards.ts")).readCards(input);

async function contacts(input: Input) {
  const cards = await read(input);
  return { count: cards.length, contacts: cards.slice(0, LISTED_RECORDS) };
}

async function text(input: Input): Promise<Text> {
  return { sections: (await read(input)).map((card) => ({ text: asLines(card) })) };
}

export const contact: Analyzer = {
  name: "Contact",
  claims: (mime) => ["text/vcard", "text/x-vcard", "text/directory"].includes(mime),
  steps: [
    { name: "contacts", quickBelow: MB, read: contacts },
    { name: "text", quickBelow: MB, read: text },
  ],
};
