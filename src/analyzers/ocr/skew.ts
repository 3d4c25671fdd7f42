import type { Sharp } from "sharp";

const SAMPLE_EDGE = 900;
const MAX_DEGREES = 20;

/**
 * How many degrees clockwise a page's lines of text lean. Ink is summed along lines at each angle; the sums change
 * most sharply from one line to the next when the angle is the text's own.
 */
export async function skewOf(page: Sharp): Promise<number> {
  const small = page.clone().resize(SAMPLE_EDGE, SAMPLE_EDGE, { fit: "inside" }).toColourspace("b-w");
  const { data, info } = await small.raw().toBuffer({ resolveWithObject: true });
  const { width, height } = info;

  // Edges between left and right neighbours find letters on any background, and pass over borders and rules.
  const ink: number[] = [];
  for (let at = 1; at < data.length; at++) if (Math.abs((data[at] ?? 0) - (data[at - 1] ?? 0)) > 40) ink.push(at);

  function sharpness(degrees: number): number {
    const slope = Math.tan((degrees * Math.PI) / 180);
    const sums = new Int32Array(height + 2 * width);
    for (const at of ink) {
      const line = Math.round(Math.floor(at / width) - (at % width) * slope) + width;
      sums[line] = (sums[line] ?? 0) + 1;
    }
    return sums.reduce((total, sum, line) => total + (sum - (sums[line - 1] ?? 0)) ** 2, 0);
  }

  function best(centre: number, reach: number, step: number) {
    const angles = Array.from({ length: (2 * reach) / step + 1 }, (_, index) => centre - reach + index * step);
    return angles.map((angle) => ({ angle, score: sharpness(angle) })).reduce((a, b) => (b.score > a.score ? b : a));
  }

  const { angle, score } = best(best(0, MAX_DEGREES, 1).angle, 0.75, 0.25);
  return score > 1.5 * sharpness(0) ? angle : 0;
}
