/** As asked for, `[feed 12]`, and as models also write it: `(Feed 12)`, `[feeds 3 and 12]`, `[feed 12, page 4]`. */
const CITATION = / ?[[(【] ?(feeds? ?#?\d+(?: ?(?:[,;&]|,? and) ?(?:feed )?#?\d+)*)([,;:][^\])】\n]{0,60})?[\])】]/gi;

export const cite = (feedId: number) => `[feed ${feedId}]`;

export const withoutCitations = (text: string) => text.replace(CITATION, " ");

/** Writes each citation in the one form, and drops any of a feed that the model was not shown. */
export function tidyCitations(said: string, shown: number[]): { said: string; cited: number[] } {
  const cited = new Set<number>();
  const tidied = said.replace(CITATION, (whole, feeds: string, place?: string) => {
    const ids = (feeds.match(/\d+/g) ?? []).map(Number).filter((id) => shown.includes(id));
    for (const id of ids) cited.add(id);
    if (ids.length === 0) return "";
    const where = place?.slice(1).trim();
    return `${whole.startsWith(" ") ? " " : ""}${ids.map(cite).join(" ")}${where ? ` (${where})` : ""}`;
  });
  return { said: tidied, cited: [...cited] };
}
