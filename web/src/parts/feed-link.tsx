import { Anchor, Group } from "@mantine/core";
import { Link } from "react-router";
import { feedPage, useFeed } from "../api/feeds.ts";
import { KindIcon, type Typed } from "./kinds.tsx";

export const FeedLink = ({ id, title, ...typed }: { id: number; title: string } & Partial<Typed>) => (
  <Group gap="xs" wrap="nowrap" miw={0}>
    {typed.mime !== undefined && <KindIcon of={{ ...typed, mime: typed.mime }} size={24} />}
    <Anchor component={Link} to={feedPage(id)} size="sm" truncate>
      {title}
    </Anchor>
  </Group>
);

/** A link to a feed of which only the id is known. */
export function FeedById({ id }: { id: number }) {
  const { data } = useFeed(id);
  return <FeedLink id={id} title={data?.title ?? `Item ${id}`} type={data?.type} mime={data?.mime ?? null} />;
}
