const PASSAGE = 1500;
/** So that a phrase which straddles a cut is whole in one of the two passages. */
const OVERLAP = 100;

/** Cuts text into overlapping passages, between words wherever it has spaces. */
export function* passagesOf(text: string): Generator<string> {
  function cutBefore(limit: number): number {
    const from = limit - OVERLAP;
    const lastSpace = text.slice(from, limit).search(/\s\S*$/);
    return lastSpace < 0 ? limit : from + lastSpace + 1;
  }

  let start = 0;
  while (start + PASSAGE < text.length) {
    const end = cutBefore(start + PASSAGE);
    yield text.slice(start, end);
    start = cutBefore(end - OVERLAP);
  }
  yield text.slice(start);
}
