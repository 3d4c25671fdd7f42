import { AppShell, Badge, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Activity, LayoutGrid, MessagesSquare, Settings, Tags } from "lucide-react";
import { Link, NavLink, Outlet, ScrollRestoration } from "react-router";
import { AddMenu } from "../adding/add-menu.tsx";
import { Dropping } from "../adding/dropping.tsx";
import { Tray } from "../adding/tray.tsx";
import { useActivity } from "../api/feeds.ts";
import { useLiveUpdates } from "../api/live.ts";
import { SESSION } from "../api/queries.ts";
import { SearchBox } from "../catalog/search-box.tsx";
import logo from "../logo.svg";
import { Dialogs } from "../parts/dialogs.tsx";
import { Problem } from "../parts/states.tsx";
import { Account } from "./account.tsx";
import classes from "./shell.module.css";

const PLACES = [
  { to: "/", name: "Catalog", Icon: LayoutGrid },
  { to: "/ask", name: "Ask", Icon: MessagesSquare },
  { to: "/tags", name: "Tags", Icon: Tags },
  { to: "/activity", name: "Activity", Icon: Activity, Count: OpenAnalyses },
  { to: "/settings", name: "Settings", Icon: Settings },
];

function OpenAnalyses() {
  const { data } = useActivity();
  const count = data
    ? [data.reading, ...data.lanes].reduce((sum, { queued, running }) => sum + queued + running, 0)
    : 0;
  return (
    count > 0 && (
      <Badge size="sm" variant="filled" className={classes.count}>
        {count.toLocaleString(undefined, { notation: "compact" })}
      </Badge>
    )
  );
}

export function Shell({ tenant }: { tenant: string }) {
  useLiveUpdates();
  const { error } = useQuery(SESSION);
  return (
    <Dialogs>
      <a href="#main" className={classes.skip}>
        Skip to the content
      </a>
      <AppShell header={{ height: 60 }}>
        <AppShell.Header className={classes.header}>
          <Link to="/" className={classes.brand} aria-label="xixo">
            <img src={logo} alt="" width={32} height={32} />
            <Text span fw={700} fz={21} lts={-0.5} visibleFrom="sm">
              xixo
            </Text>
          </Link>
          <SearchBox />
          <Group gap="xs" ml="auto" wrap="nowrap">
            <AddMenu />
            <Account tenant={tenant} />
          </Group>
        </AppShell.Header>
        <nav className={classes.places} aria-label="Main">
          {PLACES.map(({ to, name, Icon, Count }) => (
            <NavLink key={to} to={to} className={classes.place}>
              <Icon />
              {name}
              {Count && <Count />}
            </NavLink>
          ))}
        </nav>
        <main id="main" tabIndex={-1} className={classes.main}>
          <Problem title="xixo cannot be reached, so this page may be out of date" error={error} />
          <Outlet />
        </main>
      </AppShell>
      <Dropping />
      <Tray />
      <ScrollRestoration />
    </Dialogs>
  );
}
