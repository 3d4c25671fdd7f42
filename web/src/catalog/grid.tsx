import { useMatches } from "@mantine/core";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useEffect } from "react";
import classes from "./catalog.module.css";
import { EntryLink, type View } from "./entries.tsx";
import type { Entry } from "./listing.ts";

/** Every row is as high as the next, so that the page has its full height at once and Back returns to the same place. */
const HEIGHTS = { card: 262, row: 84 };
const COLUMNS = { base: 2, xs: 3, md: 4, lg: 5, xl: 6 };
const ROWS_AHEAD = 8;

interface GridProps {
  entries: Entry[];
  view: View;
  q?: string;
  /** Asks for the next page, if one can be asked for. */
  onNearEnd?: () => unknown;
}

/** Only the rows near the window are in the page. */
export function Grid({ entries, view, q, onNearEnd }: GridProps) {
  const across = useMatches(COLUMNS, { getInitialValueInEffect: false });
  const [columns, height] = [view === "card" ? across : 1, HEIGHTS[view]];
  const count = Math.ceil(entries.length / columns);
  const rows = useWindowVirtualizer({ count, estimateSize: () => height, overscan: 4 }).getVirtualItems();
  const [first, last] = [rows[0]?.index ?? 0, rows.at(-1)?.index ?? 0];

  const nearEnd = last >= count - ROWS_AHEAD;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, count, onNearEnd]);

  return (
    <ul
      className={classes.grid}
      data-view={view}
      aria-label="Items"
      style={
        {
          height: count * height,
          paddingTop: first * height,
          gridAutoRows: height,
          "--columns": columns,
        } as React.CSSProperties
      }
    >
      {entries.slice(first * columns, (last + 1) * columns).map((entry) => (
        <li key={entry.id}>
          <EntryLink entry={entry} view={view} q={q} />
        </li>
      ))}
    </ul>
  );
}
