// The web app imports this too, so it stays pure.

/** Hidden files, locks, downloads under way, and what file managers and NAS boxes leave about. */
const CLUTTER =
  /^(\.|~\$)|\.(part|partial|crdownload|tmp)$|^(thumbs\.db|desktop\.ini|@eaDir|#recycle|\$recycle\.bin|lost\+found)$/i;

export const isClutter = (name: string) => CLUTTER.test(name);
