import { Button, Group, SegmentedControl, Text, VisuallyHidden } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { FolderSync, LayoutGrid, List, SearchX, Upload } from "lucide-react";
import { Link } from "react-router";
import { addFiles } from "../adding/additions.ts";
import { chooseFiles } from "../adding/upload.ts";
import { Page } from "../parts/layout.tsx";
import { Empty, Problem, Waiting } from "../parts/states.tsx";
import { counted } from "../parts/wording.ts";
import type { View } from "./entries.tsx";
import { isNarrowed, useFilter } from "./filter.ts";
import { Filters } from "./filters.tsx";
import { Grid } from "./grid.tsx";
import { useListing } from "./listing.ts";

const VIEWS = [["card", "Cards", LayoutGrid] as const, ["row", "List", List] as const].map(([value, name, Icon]) => ({
  value,
  label: (
    <>
      <Icon display="block" />
      <VisuallyHidden>{name}</VisuallyHidden>
    </>
  ),
}));

export function Catalog() {
  const filter = useFilter();
  const [q, filtered] = [filter.q, isNarrowed(filter)];
  const { query, entries, total, exact } = useListing();
  // Snippets want the width of a row, so searching has a choice of its own.
  const [views, setViews] = useLocalStorage<Record<"browsing" | "searching", View>>({
    key: "views",
    defaultValue: { browsing: "card", searching: "row" },
    getInitialValueInEffect: false,
  });
  const doing = q ? "searching" : "browsing";
  const view = views[doing];
  const empty = query.isSuccess && entries.length === 0;
  if (empty && !q && !filtered && !query.isPlaceholderData) return <Welcome />;

  const actions = (
    <Group gap="sm">
      <Text size="sm" c="dimmed" role="status">
        {exact === false && "At least "}
        {total !== undefined && counted(total, q ? "result" : "item")}
      </Text>
      <SegmentedControl
        size="sm"
        aria-label="View"
        data={VIEWS}
        value={view}
        onChange={(view) => setViews({ ...views, [doing]: view })}
      />
    </Group>
  );
  const canGoOn = query.hasNextPage && !query.isFetching && !query.isError;

  return (
    <Page title={q ? "Search" : "Catalog"} width="none" actions={actions}>
      <Filters />
      {entries.length > 0 && (
        <Grid key={view} {...{ entries, view, q }} onNearEnd={canGoOn ? query.fetchNextPage : undefined} />
      )}
      {empty && <NothingFound q={q} filtered={filtered} />}
      {(query.isPending || query.isFetchingNextPage) && <Waiting />}
      <Problem error={query.error} />
    </Page>
  );
}

const NothingFound = ({ q, filtered }: { q?: string; filtered: boolean }) => (
  <Empty
    Icon={SearchX}
    title="Nothing found"
    actions={
      filtered && (
        <Button component={Link} to={{ search: new URLSearchParams(q && { q }).toString() }} variant="default">
          Remove the filters
        </Button>
      )
    }
  >
    {q ? "Nothing holds all of those words. Try fewer, or other ones." : "Nothing meets all of those filters."}
  </Empty>
);

const Welcome = () => (
  <Page title="Catalog" width="none">
    <Empty
      Icon={Upload}
      title="Drop a file anywhere on this page"
      actions={
        <>
          <Button leftSection={<Upload />} onClick={() => chooseFiles(addFiles)}>
            Choose files
          </Button>
          <Button component={Link} to="/settings/resources" variant="default" leftSection={<FolderSync />}>
            Attach a folder or a mailbox
          </Button>
        </>
      }
    >
      Scans, photos, documents, spreadsheets, mail and recordings: xixo reads each one, and then you can search inside
      them all.
    </Empty>
  </Page>
);
