import { Card, Modal, UnstyledButton } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { contentUrl, type Feed } from "../api/client.ts";
import { referenceOf } from "../api/feeds.ts";
import { Aside } from "../parts/states.tsx";
import classes from "./item.module.css";

const LARGEST_PLAYED_GIF = 8 * 1024 * 1024;

export function Preview({ feed }: { feed: Feed }) {
  const [original, hires] = (["original", "hires"] as const).map((role) => {
    const reference = referenceOf(feed, role);
    // New bytes keep their reference, and a browser does not ask again for an address that is already in the page.
    return reference && `${contentUrl(reference.id)}?v=${feed.digest ?? ""}`;
  });
  const [family] = feed.mime?.split("/") ?? [];
  if (original && (family === "video" || family === "audio"))
    return <Player family={family} src={original} poster={hires} />;

  const gif = feed.mime === "image/gif" ? original : undefined;
  const shown = (gif && (feed.size ?? Infinity) <= LARGEST_PLAYED_GIF ? gif : hires) ?? "";
  return shown && <Picture title={feed.title} shown={shown} opened={gif ?? shown} />;
}

function Picture({ title, shown, opened }: { title: string; shown: string; opened: string }) {
  const [large, { open, close }] = useDisclosure();
  return (
    <Card p={0}>
      <UnstyledButton className={classes.preview} onClick={open} aria-label="Show the preview at full size">
        <img src={shown} alt="" />
      </UnstyledButton>
      <Modal opened={large} onClose={close} fullScreen title={title} classNames={{ body: classes.large }}>
        <img src={opened} alt={title} />
      </Modal>
    </Card>
  );
}

function Player({ family, src, poster }: { family: "audio" | "video"; src: string; poster?: string }) {
  const [unplayable, setUnplayable] = useState(false);
  const playing = { src, controls: true, preload: "metadata", onError: () => setUnplayable(true) };
  return (
    <Card className={classes.player} data-family={family}>
      {poster && (family === "audio" || unplayable) && <img src={poster} alt="" />}
      {unplayable ? (
        <Aside>This browser cannot play it. Download it to play it in another program.</Aside>
      ) : family === "audio" ? (
        <audio {...playing} />
      ) : (
        <video {...playing} poster={poster} playsInline />
      )}
    </Card>
  );
}
