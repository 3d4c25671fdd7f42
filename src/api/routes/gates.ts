import { z } from "zod";
import { closedGates, GATES, setGate } from "../../catalog/gates.ts";
import { resourceNamed } from "../../catalog/resources.ts";
import { tenantIdOf } from "../../catalog/tenants.ts";
import { route } from "../route.ts";
import { text } from "../schemas.ts";

const gate = z.enum(GATES);
const gates = z.object({ closed: z.array(z.object({ gate, resource: z.string().nullable() })) });

export const gateRoutes = [
  route({
    method: "get",
    path: "/gates",
    operationId: "listGates",
    summary: "List the gates that are closed to this tenant.",
    scope: "xixo:resources:read",
    replies: { 200: gates },
    handle: async ({ inTenant }) => ({ closed: await inTenant(closedGates) }),
  }),
  route({
    method: "put",
    path: "/gates",
    operationId: "setGate",
    summary: "Close or open a gate. Work that meets a closed one ends as gated.",
    scope: "xixo:admin",
    body: z.strictObject({
      gate,
      closed: z.boolean(),
      tenant: text.optional().describe("Its key. The caller's own by default."),
      resource: text.optional().describe("Its key. All of the tenant's work by default."),
    }),
    replies: { 200: gates },
    async handle({ services: { catalog }, grant, body }) {
      return catalog.asTenant(body.tenant ? await tenantIdOf(catalog, body.tenant) : grant.tenantId, async (tx) => {
        await setGate(tx, body.gate, body.resource ? (await resourceNamed(tx, body.resource)).id : null, body.closed);
        return { closed: await closedGates(tx) };
      });
    },
  }),
];
