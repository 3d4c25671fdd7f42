import { Typography } from "@mantine/core";
import { findAndReplace } from "mdast-util-find-and-replace";
import ReactMarkdown, { type Components } from "react-markdown";
import { Link } from "react-router";
import gfm from "remark-gfm";
import { feedPage } from "../api/feeds.ts";
import classes from "./parts.module.css";

export interface Source {
  feed_id: number;
  title: string;
}

/** Turns each `[feed 12]` into a link, numbered by its place among the sources. */
const citations = (sources: Source[]) => (tree: Parameters<typeof findAndReplace>[0]) => {
  function link(_cited: string, digits: string) {
    const id = Number(digits);
    const place = sources.findIndex(({ feed_id }) => feed_id === id);
    const value = place < 0 ? `feed ${id}` : String(place + 1);
    return {
      type: "link" as const,
      url: feedPage(id),
      title: sources[place]?.title,
      children: [{ type: "text" as const, value }],
    };
  }
  findAndReplace(tree, [/\[feed (\d+)\]/g, link], { ignore: ["link"] });
};

const Outward = ({ href = "", children }: React.ComponentProps<"a">) =>
  /^(https?|mailto):/i.test(href) ? (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const COMPONENTS: Components = {
  a: ({ href = "", title, children }) =>
    /^\/feeds\/\d+$/.test(href) ? (
      <Link to={href} title={title} aria-label={title && `Source: ${title}`} className={classes.citation}>
        {children}
      </Link>
    ) : (
      <Outward href={href}>{children}</Outward>
    ),
  // Loading a picture would tell its host that the text was read, and whatever a model was talked into putting in its URL.
  img: ({ src, alt }) => <Outward href={src}>{alt || "picture"}</Outward>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** HTML in the text is shown as it was written. */
export const Markdown = ({ children, sources = [] }: { children: string; sources?: Source[] }) => (
  <Typography className={classes.markdown}>
    <ReactMarkdown remarkPlugins={[gfm, [citations, sources]]} components={COMPONENTS}>
      {children}
    </ReactMarkdown>
  </Typography>
);
