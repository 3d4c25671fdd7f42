/** A vector as it is stored: of length 1, so that a dot product is a cosine, and with the sign of each dimension. */
export function packed(values: number[]): { signs: string; vector: Buffer } {
  const length = Math.hypot(...values) || 1;
  const vector = Buffer.alloc(4 * values.length);
  for (const [at, value] of values.entries()) vector.writeFloatLE(value / length, 4 * at);
  return { signs: values.map((value) => Number(value > 0)).join(""), vector };
}

export function similarity(a: Buffer, b: Buffer): number {
  let product = 0;
  for (let at = 0; at < a.length; at += 4) product += a.readFloatLE(at) * b.readFloatLE(at);
  return product;
}

/** A related text is at least this share of the way from an unrelated one to the query itself. */
const LEAD = 0.25;
/** What a catalog says of "unrelated" is believed up to these: a small one, or one on one subject, may hold none. */
const HIGHEST_USUAL = { small: 0.5, large: 0.85 };
const SMALL = 10;

/**
 * The least similarity that counts as related. Unrelated texts score near 0 on some models and near 0.8 on others, so
 * the bar is set from the query's similarity to passages that were picked blindly.
 */
export function barFor(blind: number[]): number {
  const lowerQuartile = blind.toSorted((a, b) => a - b)[Math.floor(blind.length / 4)] ?? 0;
  const usual = Math.max(0, Math.min(lowerQuartile, HIGHEST_USUAL[blind.length < SMALL ? "small" : "large"]));
  return usual + LEAD * (1 - usual);
}
