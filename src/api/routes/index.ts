import type { Route } from "../route.ts";
import { activityRoutes } from "./activity.ts";
import { addingRoutes } from "./adding.ts";
import { addressRoutes } from "./addresses.ts";
import { analysisRoutes } from "./analyses.ts";
import { askRoutes } from "./asks.ts";
import { edgeRoutes } from "./edges.ts";
import { eventRoutes } from "./events.ts";
import { failureRoutes } from "./failures.ts";
import { feedRoutes } from "./feeds.ts";
import { gateRoutes } from "./gates.ts";
import { metricRoutes } from "./metrics.ts";
import { languageRoutes } from "./languages.ts";
import { referenceRoutes } from "./references.ts";
import { resourceRoutes } from "./resources.ts";
import { ruleRoutes } from "./rules.ts";
import { runRoutes } from "./runs.ts";
import { searchRoutes } from "./search.ts";
import { tagRoutes } from "./tags.ts";
import { tenantRoutes } from "./tenants.ts";
import { webRoutes } from "./web.ts";
import { webhookRoutes } from "./webhooks.ts";

export const ROUTES: Route[] = [
  ...addingRoutes,
  ...webRoutes,
  ...feedRoutes,
  ...edgeRoutes,
  ...tagRoutes,
  ...referenceRoutes,
  ...analysisRoutes,
  ...failureRoutes,
  ...activityRoutes,
  ...eventRoutes,
  ...searchRoutes,
  ...askRoutes,
  ...addressRoutes,
  ...resourceRoutes,
  ...runRoutes,
  ...ruleRoutes,
  ...webhookRoutes,
  ...gateRoutes,
  ...tenantRoutes,
  ...metricRoutes,
  ...languageRoutes,
];
