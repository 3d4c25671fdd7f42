import { storable, type Tx } from "./database.ts";

const REQUEST_LIMIT = 40_000;
const REPLY_LIMIT = 4000;

interface NewTurn {
  analysis_id: number;
  step: string;
  model: string;
  request: string;
  reply?: string;
  error?: string;
  started_at: Date;
}

export async function recordTurn(tx: Tx, { request, reply, error, ...turn }: NewTurn): Promise<void> {
  const cut = (text: string, limit: number) => storable(text.slice(0, limit));
  const texts = { request: cut(request, REQUEST_LIMIT), reply: reply && cut(reply, REPLY_LIMIT) };
  await tx
    .insertInto("turns")
    .values({ ...turn, ...texts, error: error && cut(error, REPLY_LIMIT) })
    .execute();
}
