import { Stack } from "@mantine/core";
import { Fragment } from "react";
import type { Feed } from "../api/client.ts";
import { Panel } from "../parts/layout.tsx";
import { Aside } from "../parts/states.tsx";
import { counted, label } from "../parts/wording.ts";
import classes from "./item.module.css";

/** An archive's listing has tens of thousands. */
const MOST_ROWS = 1000;

export const Facts = ({ rows }: { rows: { label: string; value: React.ReactNode }[] }) => (
  <dl className={classes.facts}>
    {rows.map(({ label, value }, index) => (
      <Fragment key={index}>
        <dt>{label}</dt>
        <dd>{value}</dd>
      </Fragment>
    ))}
  </dl>
);

export function Details({ details }: Feed) {
  return (
    <Stack gap="sm">
      {[...new Set(details.map(({ step }) => step))].map((step) => {
        const rows = details.filter((detail) => detail.step === step);
        return (
          <Panel key={step} title={label(step)}>
            <Facts rows={rows.slice(0, MOST_ROWS)} />
            {rows.length > MOST_ROWS && <Aside>and {counted(rows.length - MOST_ROWS, "more row")}</Aside>}
          </Panel>
        );
      })}
    </Stack>
  );
}
