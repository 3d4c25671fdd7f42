import { z } from "zod";
import { installedLanguages } from "../../programs/tesseract.ts";
import { route } from "../route.ts";

export const languageRoutes = [
  route({
    method: "get",
    path: "/ocr-languages",
    operationId: "listOcrLanguages",
    summary: "List the languages that are installed for OCR.",
    scope: "xixo:catalog:read",
    replies: { 200: z.object({ languages: z.array(z.string()) }) },
    handle: async ({ signal }) => ({ languages: await installedLanguages(signal) }),
  }),
];
