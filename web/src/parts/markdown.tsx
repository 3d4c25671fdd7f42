import { Typography } from "@mantine/core";
import { findAndReplace } from "mdast-util-find-and-replace";
import { type ComponentProps, PureComponent } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { Link } from "react-router";
import gfm from "remark-gfm";
import { feedPage } from "../api/feeds.ts";
import classes from "./parts.module.css";

interface Source {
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

const Outward = ({ href = "", children }: ComponentProps<"a">) =>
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

/** The parser holds the page up, longest on tables and runs of brackets. */
const MOST_CHARACTERS = 20_000;

/**
 * HTML in the text is shown as it was written. So is all of a text that is too long, or nested so deep that the parser
 * overflows its stack, which only a class can catch.
 */
export class Markdown extends PureComponent<{ children: string; sources?: Source[] }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  override render() {
    const { children: text, sources = [] } = this.props;
    return (
      <Typography className={classes.markdown}>
        {this.state.failed || text.length > MOST_CHARACTERS ? (
          <p style={{ whiteSpace: "pre-wrap" }}>{text}</p>
        ) : (
          <ReactMarkdown remarkPlugins={[gfm, [citations, sources]]} components={COMPONENTS}>
            {text}
          </ReactMarkdown>
        )}
      </Typography>
    );
  }
}
