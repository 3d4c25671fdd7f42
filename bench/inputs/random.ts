import { createCipheriv, createHash } from "node:crypto";

/** Gives numbers from 0 up to 1. */
export type Random = () => number;

/** Each name has a sequence of its own, so that an input does not depend on which others were made before it. */
export function randomFor(seed: number, name: string): Random {
  let state = (createHash("sha256").update(`${seed} ${name}`).digest().readUInt32LE() % 2147483646) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

export const between = (random: Random, least: number, most: number) =>
  least + Math.floor(random() * (most - least + 1));

export const pick = <Item>(random: Random, items: Item[]) => items[between(random, 0, items.length - 1)];

export const several = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

export function noise(random: Random, bytes: number): Buffer {
  const key = Buffer.from(several(16, () => between(random, 0, 255)));
  return createCipheriv("aes-128-ctr", key, key).update(Buffer.alloc(bytes));
}
