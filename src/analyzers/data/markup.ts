import { type Handler, Parser } from "htmlparser2";
import { requireWithin } from "../limits.ts";

export interface Listener {
  /** Names come without their namespace prefix, which each program chooses for itself. */
  open?: (name: string, attributes: Record<string, string>) => void;
  text?: (text: string) => void;
  close?: (name: string) => void;
  comment?: (text: string) => void;
}

export const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Feeds XML to a listener, and pauses after each chunk so that the caller can pass on what the listener gathered. */
export async function* scan(
  chunks: AsyncIterable<string> | Iterable<string>,
  listener: Listener,
): AsyncGenerator<Parser> {
  let depth = 0;
  const handler: Partial<Handler> = {
    onopentag(name, attributes) {
      requireWithin("levels of nesting", ++depth);
      listener.open?.(localName(name), attributes);
    },
    onclosetag(name) {
      depth--;
      listener.close?.(localName(name));
    },
    ontext: listener.text,
    oncomment: listener.comment,
  };
  const parser = new Parser(handler, { xmlMode: true });
  for await (const chunk of chunks) {
    parser.write(chunk);
    yield parser;
  }
  parser.end();
  yield parser;
}
