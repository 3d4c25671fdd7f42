// What a model is shown of the feeds that may answer a question.
import type { KeptTable } from "../analyzers/tables/kept.ts";
import type { Tx } from "../catalog/database.ts";
import { feedResult } from "../catalog/steps.ts";
import { tokensIn, within } from "../models/prompts.ts";
import { shapeOf } from "../models/steps/material.ts";
import type { Scene } from "../models/steps/scenes.ts";
import type { Lead } from "../search/evidence.ts";
import { cite } from "./citations.ts";

export interface Evidence {
  text: string;
  feeds: number[];
  hasTables: boolean;
}

const SHAPE_TOKENS = 400;
const DESCRIPTION_TOKENS = 300;

/** As much as fits in `tokens`: each feed's best passage before any feed's second. */
export async function evidenceFrom(tx: Tx, leads: Lead[], tokens: number): Promise<Evidence> {
  const feeds = [];
  for (const lead of leads) feeds.push({ id: lead.feed_id, ...(await piecesOf(tx, lead)), taken: Array.of<string>() });

  let left = tokens;
  for (let round = 0; feeds.some(({ pieces }) => pieces.length > round); round++) {
    for (const { pieces, taken } of feeds.filter(({ taken }) => taken.length === round)) {
      const piece = pieces[round];
      if (piece === undefined || (left < tokens && tokensIn(piece) > left)) continue;
      taken.push(within(left, piece));
      left -= tokensIn(piece);
    }
  }
  const shown = feeds.filter(({ taken }) => taken.length > 0);
  return {
    text: shown.map(({ taken }) => taken.join("\n")).join("\n\n") || "Nothing in the catalog has these words.",
    feeds: shown.map(({ id }) => id),
    hasTables: shown.some(({ isTable }) => isTable),
  };
}

async function piecesOf(tx: Tx, { feed_id, title, path, passages }: Lead) {
  const tables = ((await feedResult(tx, feed_id, "tables")) ?? []) as KeptTable[];
  const shapes = tables.map((table) => `Sheet ${JSON.stringify(table.name)}: ${shapeOf(table)}`).join("\n");
  const scenes = ((await feedResult(tx, feed_id, "scenes")) ?? []) as Scene[];
  const seen = [
    await feedResult(tx, feed_id, "caption"),
    ...scenes.map(({ moment, caption }) => `[${moment}] ${caption}`),
  ];
  const described = seen.filter(Boolean).join("\n");

  const [first, ...rest] = [
    within(SHAPE_TOKENS, shapes),
    described && `As a model described what it shows:\n${within(DESCRIPTION_TOKENS, described)}`,
    ...passages.map(({ text, page, label }) => {
      const place = label ?? (page && `page ${page}`);
      return `${place ? `(${place}) ` : ""}${text.trim()}`;
    }),
  ].filter(Boolean);
  const heading = [cite(feed_id), title, path && path !== title && `(${path})`].filter(Boolean).join(" ");
  return { pieces: [[heading, first].filter(Boolean).join("\n"), ...rest], isTable: tables.length > 0 };
}
