import { Card, Group, NativeSelect, Pagination, Stack, Table, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { type Analysis, api, byId } from "../api/client.ts";
import { messageOf } from "../api/queries.ts";
import { Aside, Loaded } from "../parts/states.tsx";
import { counted, label } from "../parts/wording.ts";
import classes from "./item.module.css";

/** The result of the step `tables` holds one of these for each sheet. */
interface Sheet {
  name: string;
  columns: string[];
  rows: string[][];
  row_count: number;
}

const PAGE_ROWS = 50;
const OPERATIONS = ["sum", "average", "min", "max", "count"] as const;

export function sheetsIn({ steps: { tables } }: Analysis) {
  return tables && "result" in tables ? (tables.result as Sheet[] | null) : undefined;
}

export function Tables({ analysis }: { analysis: Analysis }) {
  // A list of analyses leaves large results out.
  const query = api.useQuery("get", "/analyses/{id}", byId(analysis.id), { select: (whole) => sheetsIn(whole) ?? [] });
  const [chosen, choose] = useInputState("0");
  return (
    <Loaded query={query}>
      {(sheets) => {
        const sheet = sheets[Number(chosen)];
        const names = sheets.map(({ name }, index) => ({ value: String(index), label: name || `Table ${index + 1}` }));
        return (
          <Stack gap="sm">
            {sheets.length > 1 && (
              <NativeSelect aria-label="Sheet" maw={280} data={names} value={chosen} onChange={choose} />
            )}
            {sheet && <Rows key={chosen} feedId={analysis.feed_id} sheet={sheet} />}
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Rows({ feedId, sheet }: { feedId: number; sheet: Sheet }) {
  const { columns, rows, row_count } = sheet;
  const [page, setPage] = useState(1);
  const body = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  return (
    <>
      <Figure feedId={feedId} sheet={sheet} />
      <Card p={0} tabIndex={0} className={classes.sheet}>
        <Table striped stickyHeader tabularNums data={{ head: columns, body }} />
      </Card>
      <Group justify="space-between">
        <Aside>
          {rows.length < row_count && `The first ${rows.length.toLocaleString()} of `}
          {counted(row_count, "row")}
        </Aside>
        <Pagination
          size="sm"
          withControls={false}
          hideWithOnePage
          total={Math.ceil(rows.length / PAGE_ROWS)}
          value={page}
          onChange={setPage}
        />
      </Group>
    </>
  );
}

/** The service works it out over every row, shown or not, and leaves out the rows that are totals. */
function Figure({ feedId, sheet }: { feedId: number; sheet: Sheet }) {
  const [op, setOp] = useInputState<(typeof OPERATIONS)[number]>("sum");
  const [column, setColumn] = useInputState("");
  const body = { op, column, sheet: sheet.name || undefined };
  const { data, error, isLoading } = api.useQuery(
    "post",
    "/feeds/{id}/compute",
    { ...byId(feedId), body },
    { enabled: column !== "", gcTime: 0 },
  );
  const figure =
    data &&
    `${data.value?.toLocaleString(undefined, { maximumFractionDigits: 10 }) ?? "None"}, over ${counted(data.rows, "row")}`;

  return (
    <Group gap="xs">
      <NativeSelect
        size="xs"
        aria-label="Figure"
        data={OPERATIONS.map((value) => ({ value, label: `${label(value)} of` }))}
        value={op}
        onChange={setOp}
      />
      <NativeSelect
        size="xs"
        aria-label="Column"
        maw={220}
        data={[{ value: "", label: "a column…" }, ...sheet.columns]}
        value={column}
        onChange={setColumn}
      />
      <Text size="sm" fw={figure && 600} role="status">
        {isLoading ? "Working it out…" : error ? messageOf(error) : figure}
      </Text>
    </Group>
  );
}
