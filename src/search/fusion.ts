/** The usual constant of reciprocal rank fusion. It lets two middling places outweigh one first place. */
const DAMPING = 60;

/** One ranking of everything in several, by places alone. A tie goes to the ranking that is given first. */
export function fuse(...rankings: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings) {
    for (const [place, id] of [...new Set(ranking)].entries()) {
      scores.set(id, (scores.get(id) ?? 0) + 1 / (DAMPING + place + 1));
    }
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([id]) => id);
}
