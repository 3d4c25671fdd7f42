import { Tabs } from "@mantine/core";
import { Outlet, useLocation, useNavigate } from "react-router";
import { Page } from "../parts/layout.tsx";
import { label } from "../parts/wording.ts";
import { Addresses } from "./addresses.tsx";
import { Reading } from "./reading.tsx";
import { Models, Resources } from "./resources.tsx";
import { Rules } from "./rules.tsx";
import { Tokens } from "./tokens.tsx";

export const SECTIONS = [
  { path: "resources", Component: Resources },
  { path: "models", Component: Models },
  { path: "addresses", Component: Addresses },
  { path: "rules", Component: Rules },
  { path: "reading", Component: Reading },
  { path: "tokens", Component: Tokens },
];

export function Settings() {
  const navigate = useNavigate();
  const section = useLocation().pathname.split("/")[2] ?? "";
  return (
    <Page title="Settings">
      <Tabs value={section} onChange={(path) => void navigate(path ?? "")}>
        <Tabs.List mb="lg" style={{ flexWrap: "nowrap", overflowX: "auto" }}>
          {SECTIONS.map(({ path }) => (
            <Tabs.Tab key={path} value={path} px="sm" style={{ outlineOffset: -2 }}>
              {label(path)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={section}>
          <Outlet />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
