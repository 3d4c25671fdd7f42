import { Anchor, Card, Highlight, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "react-router";
import { byId, client, type Feed } from "../api/client.ts";
import { Markdown } from "../parts/markdown.tsx";
import { Aside } from "../parts/states.tsx";
import classes from "./item.module.css";

/** A text may run to hundreds of megabytes, and a browser takes seconds to lay out one. */
const SHOWN_CHARACTERS = 100_000;

async function opening(feedId: number, signal: AbortSignal) {
  const { response } = await client.GET("/feeds/{id}/text", { ...byId(feedId), parseAs: "stream", signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (reader && text.length <= SHOWN_CHARACTERS) {
    const { done, value } = await reader.read();
    if (done) return { text, whole: true };
    text += value;
  }
  await reader?.cancel();
  return { text: text.slice(0, SHOWN_CHARACTERS), whole: !reader };
}

export const useText = (feedId: number) =>
  useQuery({
    queryKey: ["text", feedId],
    queryFn: ({ signal }) => opening(feedId, signal),
    placeholderData: keepPreviousData,
    meta: { follows: feedId },
  });

export function FeedText({ feed, text, whole }: { feed: Feed; text: string; whole: boolean }) {
  const words =
    useSearchParams()[0]
      .get("q")
      ?.match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const isMarkdown = feed.mime === "text/markdown" && words.length === 0;
  return (
    <Stack gap="xs">
      <Card>
        {isMarkdown ? (
          <Markdown>{text}</Markdown>
        ) : (
          <Highlight highlight={words} dir="auto" className={classes.text}>
            {text}
          </Highlight>
        )}
      </Card>
      {!whole && (
        <Aside>
          These are its first {SHOWN_CHARACTERS.toLocaleString()} characters.{" "}
          <Anchor href={`/feeds/${feed.id}/text`} download={`${feed.key}.txt`} underline="always" inherit>
            Download all of the text
          </Anchor>
        </Aside>
      )}
    </Stack>
  );
}
