// A page, with its properties and its blocks, as one record.
import type { Client, PageObjectResponse as Page, RichTextItemResponse as RichText } from "@notionhq/client";
import { joined } from "../../analyzers/records.ts";
import { absentOn } from "../web-api/failures.ts";
import { gathered, type Listed } from "../web-api/records.ts";
import { linesOf, plain } from "./blocks.ts";

type Value = string | number | boolean;

/** A property, or the result of a formula or a rollup. Each holds its value under the name of its type. */
type Typed = { type: string } & Record<string, unknown>;

/** A choice, a person, a file, a place, a date or an id. */
type Thing = Partial<Record<"name" | "address" | "start" | "end" | "prefix" | "number" | "state", Value | null>>;

/** Notion rounds the time of an edit down to the minute, so until then a page can change without showing it. */
export const SETTLED_MS = 2 * 60_000;

function valuesOf(property: Typed): Value[] {
  const { type, [type]: held } = property;
  if (type === "title" || type === "rich_text") return [plain(held as RichText[])].filter(Boolean);
  if (["formula", "rollup", "array"].includes(type)) return [held as Typed | Typed[]].flat().flatMap(valuesOf);
  return [held].flat().flatMap((value) => {
    if (typeof value !== "object") return (value as Value | undefined) ?? [];
    const { name, address, start, end, prefix, number, state } = (value ?? {}) as Thing;
    return joined(", ", [name, address, joined(" to ", [start, end]), joined("-", [prefix, number]), state]) || [];
  });
}

function headOf({ properties, url, created_time }: Page) {
  const all = Object.entries(properties).map(([name, property]) => ({ name, ...property, values: valuesOf(property) }));
  const fields = all.flatMap(({ name, type, values: [first, ...rest] }) =>
    type === "title" || first === undefined ? [] : [[name, rest.length > 0 ? [first, ...rest] : first] as const],
  );
  const title = all.find(({ type }) => type === "title")?.values.join("") || "Untitled";
  return { title, url, date: created_time, fields: Object.fromEntries(fields) };
}

/** `now` is by Notion's clock. */
export function asListed(client: Client, page: Page, now: number): Listed {
  const head = headOf(page);
  const isSettled = now - Date.parse(page.last_edited_time) >= SETTLED_MS;
  return {
    path: page.id,
    stamp: [head, page.last_edited_time, isSettled || now],
    async load() {
      const text = await gathered(linesOf(client, page.id), "\n").catch(absentOn(404));
      return text === undefined ? undefined : { ...head, text };
    },
  };
}
