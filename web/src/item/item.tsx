import { Stack, Tabs } from "@mantine/core";
import { useState } from "react";
import { useParams } from "react-router";
import { type Feed, Refused } from "../api/client.ts";
import { useFeed } from "../api/feeds.ts";
import { Loaded, Problem } from "../parts/states.tsx";
import { Lost } from "../shell/lost.tsx";
import { FeedTags, Storage, Summary } from "./about.tsx";
import { Analyses, useAnalyses } from "./analyses.tsx";
import { Details } from "./details.tsx";
import { Heading } from "./heading.tsx";
import classes from "./item.module.css";
import { Preview } from "./preview.tsx";
import { Connections, Family } from "./related.tsx";
import { stepsOf } from "./steps.ts";
import { sheetsIn, Tables } from "./tables.tsx";
import { FeedText, useText } from "./text.tsx";

export function Item() {
  const query = useFeed(Number(useParams().id));
  const error: unknown = query.error;
  if (error instanceof Refused && error.status === 404) return <Lost />;
  return <Loaded query={query}>{(feed) => <Shown key={feed.id} feed={feed} />}</Loaded>;
}

function Shown({ feed }: { feed: Feed }) {
  const [text, analyses] = [useText(feed.id), useAnalyses(feed.id)];
  // Whoever opens an item while it is being read has come to watch.
  const [chosen, choose] = useState(feed.open_analysis_id ? "Analyses" : null);
  const readings = analyses.data?.pages.flatMap((page) => page.analyses).filter(({ cause }) => cause !== "edge") ?? [];
  const [last] = readings;
  const withTables = readings.find(({ steps }) => steps.tables);
  const failed = last && stepsOf(last).find(({ state }) => state === "failed");

  const tabs = Object.entries({
    Tables: withTables && sheetsIn(withTables) !== undefined && sheetsIn(withTables)?.length !== 0 && (
      <Tables key={withTables.id} analysis={withTables} />
    ),
    Text: text.data?.text && <FeedText feed={feed} {...text.data} />,
    Details: feed.details.length > 0 && <Details {...feed} />,
    Analyses: <Analyses feedId={feed.id} />,
  }).filter(([, content]) => content);
  const [tab] = tabs.find(([name]) => name === chosen) ?? tabs[0] ?? [];

  return (
    <Stack maw={1280} mx="auto">
      <Heading feed={feed} last={last} onAnalyze={() => choose("Analyses")} />
      {tab !== "Analyses" && (
        <Problem title={failed && `The step ${failed.name} failed`} error={failed?.note ?? last?.error} />
      )}
      <Problem error={text.error ?? analyses.error} />
      <div className={classes.columns}>
        <div className={classes.content}>
          <Preview key={feed.digest} feed={feed} />
          {!text.isPending && !analyses.isPending && (
            <Tabs value={tab} onChange={choose} keepMounted={false} className={classes.tabs}>
              <Tabs.List mb="sm">
                {tabs.map(([name]) => (
                  <Tabs.Tab key={name} value={name}>
                    {name}
                  </Tabs.Tab>
                ))}
              </Tabs.List>
              {tabs.map(([name, content]) => (
                <Tabs.Panel key={name} value={name}>
                  {content}
                </Tabs.Panel>
              ))}
            </Tabs>
          )}
        </div>
        <div className={classes.side}>
          {(feed.summary ?? feed.type === "xixo:file") && <Summary {...feed} />}
          <FeedTags {...feed} />
          <Family {...feed} />
          <Connections {...feed} />
          <Storage {...feed} />
        </div>
      </div>
    </Stack>
  );
}
