import { Badge, Loader, Text } from "@mantine/core";
import { memo, useState } from "react";
import { Link } from "react-router";
import { contentUrl } from "../api/client.ts";
import { feedPage } from "../api/feeds.ts";
import { KindIcon, kindOf } from "../parts/kinds.tsx";
import { bytes, day, line } from "../parts/wording.ts";
import classes from "./catalog.module.css";
import type { Entry } from "./listing.ts";

export type View = "card" | "row";

const MOST_TAGS = 4;
/** A snippet is cut off at its end, so little may come before its first match. */
const LEAD_CHARACTERS = 40;

function Marked({ text, marks = [] }: { text: string; marks?: Entry["marks"] }) {
  const first = marks[0]?.[0] ?? 0;
  const from = first > LEAD_CHARACTERS ? text.lastIndexOf(" ", first - LEAD_CHARACTERS / 2) + 1 : 0;
  const cuts = [from, ...marks.flat(), text.length];
  const pieces = cuts.slice(1).map((end, index) => text.slice(cuts[index], end));
  return [from > 0 && "…", ...pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))];
}

function Picture({ entry, view }: { entry: Entry; view: View }) {
  const [broken, setBroken] = useState(false);
  const { thumbnailId, mime, excerpt } = entry;
  return (
    <div className={classes.picture}>
      {thumbnailId && !broken ? (
        <img
          src={contentUrl(thumbnailId)}
          alt=""
          loading="lazy"
          decoding="async"
          data-family={mime?.split("/")[0]}
          onError={() => setBroken(true)}
        />
      ) : excerpt && view === "card" ? (
        <>
          <div className={classes.excerpt} dir="auto" data-text={excerpt} aria-hidden />
          <div className={classes.corner}>
            <KindIcon of={entry} size={28} />
          </div>
        </>
      ) : (
        <KindIcon of={entry} size={view === "card" ? 52 : 36} />
      )}
      {entry.busy && <Loader className={classes.busy} size={24} role="img" aria-label="Being read" />}
    </div>
  );
}

/** One feed, as a card or as a row. The two differ in their styles alone. */
export const EntryLink = memo(function EntryLink({ entry, view, q }: { entry: Entry; view: View; q?: string }) {
  const { id, title, text, marks, tags, date, size, where, gone } = entry;
  const said = text ?? (view === "row" && entry.excerpt);
  const to = { pathname: feedPage(id), search: q && new URLSearchParams({ q }).toString() };
  return (
    <Link to={to} className={classes[view]}>
      <Picture entry={entry} view={view} />
      <div className={classes.words}>
        <Text size="sm" fw={600} truncate title={title}>
          {title}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {line(
            gone && "Gone",
            kindOf(entry).name,
            where,
            day(date),
            view === "row" && size !== null && size !== undefined && bytes(size),
          )}
        </Text>
        {said && (
          <Text size="xs" className={classes.text}>
            <Marked text={said} marks={marks} />
          </Text>
        )}
      </div>
      <div className={classes.tags}>
        {tags.slice(0, MOST_TAGS).map((tag) => (
          <Badge key={tag} size="sm" color="gray">
            {tag}
          </Badge>
        ))}
      </div>
    </Link>
  );
});
