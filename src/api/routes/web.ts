import { fetchRequest, fetchUrl } from "../../intake/fetching.ts";
import { snapshotRequest, snapshotUrl } from "../../intake/snapshots.ts";
import { route } from "../route.ts";
import { started } from "../schemas.ts";

export const webRoutes = [
  route({
    method: "post",
    path: "/fetches",
    operationId: "fetchUrl",
    summary: "Download a file, and add it as an upload would be.",
    scope: "xixo:catalog:write",
    body: fetchRequest,
    replies: { 202: started },
    handle: async ({ services, grant, body }) => ({ run_id: await fetchUrl(services, grant.tenantId, body.url) }),
  }),
  route({
    method: "post",
    path: "/snapshots",
    operationId: "snapshotUrl",
    summary: "Keep a picture of a page, with its text. Another snapshot of the same URL replaces it.",
    scope: "xixo:catalog:write",
    body: snapshotRequest,
    replies: { 202: started },
    handle: async ({ services, grant, body }) => ({ run_id: await snapshotUrl(services, grant.tenantId, body) }),
  }),
];
