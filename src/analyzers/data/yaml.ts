import { CST, Lexer } from "yaml";

/** The source with its comments and layout, but with escapes such as "Ch\xE2teau" as the letters that they mean. */
export function yamlText(source: string): string {
  if (!source.includes("\\")) return source;
  let text = "";
  let previous = "";
  for (const token of new Lexer().lex(source)) {
    if (previous !== CST.SCALAR && /^".*\\.*"$/s.test(token)) {
      const quoted = { type: "double-quoted-scalar", source: token, offset: 0, indent: 0 } as const;
      text += `"${CST.resolveAsScalar(quoted, false, () => undefined).value}"`;
    } else if (![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(token)) text += token;
    previous = token;
  }
  return text;
}
