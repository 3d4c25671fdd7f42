import { createBrowserRouter, redirect } from "react-router";
import { Activity } from "./activity/activity.tsx";
import { Ask } from "./ask/ask.tsx";
import { Catalog } from "./catalog/catalog.tsx";
import { Item } from "./item/item.tsx";
import { SECTIONS, Settings } from "./settings/settings.tsx";
import { Broken, Lost } from "./shell/lost.tsx";
import { SignedIn } from "./shell/sign-in.tsx";
import { Tags } from "./tags/tags.tsx";

const pages = [
  { index: true, Component: Catalog },
  { path: "feeds/:id", Component: Item },
  { path: "ask/:id?", Component: Ask },
  { path: "tags", Component: Tags },
  { path: "activity", Component: Activity },
  {
    path: "settings",
    Component: Settings,
    children: [{ index: true, loader: () => redirect("resources"), HydrateFallback: () => null }, ...SECTIONS],
  },
  { path: "*", Component: Lost },
];

export const router = createBrowserRouter(
  [{ Component: SignedIn, children: [{ ErrorBoundary: Broken, children: pages }] }],
  { basename: "/app" },
);
