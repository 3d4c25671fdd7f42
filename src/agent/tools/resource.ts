import { z } from "zod";
import { listResources } from "../../catalog/resources.ts";
import { takesUploads } from "../../resources/index.ts";
import { reading, tool } from "./tool.ts";

export const resource = tool({
  name: "resource",
  description: "List the attached resources.",
  scopes: ["xixo:resources:read"],
  args: z.strictObject({ do: z.enum(["list"]) }),
  async run(caller) {
    const attached = await reading(caller, listResources, "xixo:resources:read");
    return attached
      .filter(({ archived }) => !archived)
      .map((one) => ({ key: one.key, type: one.type, ...(takesUploads(one) && { accepts: one.accepts }) }));
  },
});
