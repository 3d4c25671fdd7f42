import { z } from "zod";
import { analyzerFor } from "../../analyzers/index.ts";
import type { TenantSettings } from "../../catalog/tenants.ts";
import { TEXT_STEPS } from "../../catalog/text.ts";
import type { ModelRole } from "../../resources/openai-compatible.ts";
import type { Prompt } from "../model.ts";
import { FENCE_RULE, fenced, tokensIn, within, withPictures } from "../prompts.ts";
import { fitTag } from "../tags.ts";
import { materialOf } from "./material.ts";
import type { ModelStep, Subject } from "./step.ts";

export interface Summary {
  summary: string;
  kind: string | null;
  entities: string[];
  tags: string[];
}

const ROLE_BY_ANALYZER: Record<string, ModelRole> = {
  Image: "vision",
  Page: "vision",
  Email: "fast",
  Fallback: "fast",
};
const MAX_SUMMARY = 2000;
const MAX_ENTITIES = 40;
const MAX_TAGS = 8;
/** A rough figure: each vision model has its own. */
const PICTURE_TOKENS = 600;

const roleOf = (mime: string) => ROLE_BY_ANALYZER[analyzerFor(mime).name] ?? "smart";

const instructions = ({ summary_language }: TenantSettings) => `You catalog a person's files. ${FENCE_RULE}
Answer with one JSON object that has these keys:
- "summary": one to three sentences on what the file is and says. For a picture, describe what it shows.
- "kind": what sort of thing it is, in one or two words, such as "invoice", "contract" or "photo".
- "entities": the people, companies, products and places that it names.
- "tags": up to ${MAX_TAGS} labels such as a person would put on a folder: a topic, the kind of thing, or the name of a person, company, product or place. Never an amount, a date, an address, or an account or reference number.
Write in ${summary_language ?? "the language of the file's own text, or in English if it has none"}.`;

const REMINDER = 'Now catalog that file. Answer only with the JSON object: "summary", "kind", "entities", "tags".';

const asked = z.strictObject({
  summary: z.string(),
  kind: z.string(),
  entities: z.array(z.string()),
  tags: z.array(z.string()),
});

const name = z.string().or(z.object({ name: z.string() }).transform((entity) => entity.name));
const names = z
  .array(name.catch(""))
  .or(z.string().transform((list) => list.split(/[,;]/)))
  .or(z.record(z.string(), z.array(name.catch(""))).transform((groups) => Object.values(groups).flat()))
  .catch([]);
const accepted = z.object({
  summary: z.string().regex(/\p{L}/u),
  kind: z.string().catch(""),
  entities: names,
  tags: names,
});

function reduce(said: z.infer<typeof accepted>, fileName: string): Summary {
  const tidy = (text: string, length: number) => text.replace(/\s+/g, " ").trim().slice(0, length);
  const entities = new Map(said.entities.map((entity) => [tidy(entity, 200).toLowerCase(), tidy(entity, 200)]));
  return {
    summary: tidy(said.summary, MAX_SUMMARY),
    kind: tidy(said.kind, 60).toLowerCase() || null,
    entities: [...entities.values()].filter(Boolean).slice(0, MAX_ENTITIES),
    tags: [...new Set(said.tags.flatMap((tag) => fitTag(tag, fileName) ?? []))].slice(0, MAX_TAGS),
  };
}

async function picturesOf(subject: Subject): Promise<Buffer[]> {
  if (roleOf(subject.mime) !== "vision") return [];
  const { count = 1 } = ((await subject.result("frames")) as { count: number } | undefined) ?? {};
  if (count <= 1) return [await subject.hires()];
  const { min_animation_frames: fewest, max_animation_frames: most } = subject.settings;
  return subject.sample({ of: "frames", count: Math.min(most, Math.max(fewest, Math.round(count / 10))) });
}

async function promptFor(subject: Subject): Promise<Prompt> {
  const [material, pictures] = [await materialOf(subject), await picturesOf(subject)];
  const known = await subject.tagsToOffer(material);
  const system = instructions(subject.settings);
  const notes = [
    pictures.length > 1 && "The pictures are frames of one animation, in order. Describe what happens in it.",
    known.length > 0 && `Prefer these tags, which the person already uses, where they fit: ${JSON.stringify(known)}`,
    REMINDER,
  ];
  const closing = notes.filter(Boolean).join("\n");
  return (room) => {
    const taken = tokensIn(system + closing) + PICTURE_TOKENS * Math.ceil(pictures.length * room.share);
    const fitting = within(Math.max(100, room.tokens - taken), material);
    return [{ role: "system", content: system }, withPictures(`${fenced(fitting)}\n\n${closing}`, pictures, room)];
  };
}

export const summary: ModelStep<{ number: number }, Summary> = {
  name: "summary",
  runsOn: () => true,
  role: roleOf,
  after: [...TEXT_STEPS, "tables", "signal", "scenes", "frames"],
  basis: ({ mime, settings }) => [
    instructions(settings),
    REMINDER,
    roleOf(mime) === "vision" && [settings.min_animation_frames, settings.max_animation_frames],
  ],

  async parts(subject) {
    // With nothing but a name to go on, a model would make the summary up.
    const sees = roleOf(subject.mime) === "vision";
    const known = sees ? await subject.result("derived") : !subject.unreadable || (await subject.text(1));
    return known ? [{ number: 1 }] : [];
  },

  ask: async (model, subject) =>
    reduce(await model.structured(await promptFor(subject), asked, accepted), subject.name),
  join: ([result]) => ({ result }),
};
