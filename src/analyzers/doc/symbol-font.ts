// Before Unicode, Greek letters and signs were typed in the Symbol font. Without it, "5 μg" reads "5 g" or "5 mg".
const STRETCHES = [
  { from: 0x41, characters: "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ" },
  { from: 0x61, characters: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ" },
  { from: 0xa2, characters: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…" },
  { from: 0xd2, characters: "®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑" },
];

/** The character that the font draws for a code, which Word may have moved up by 0xF000. */
export function symbolCharacter(code: number): string {
  const byte = code & 0xff;
  const found = STRETCHES.map(({ from, characters }) => characters[byte - from]).find(Boolean);
  return found ?? (byte < 0x7f ? String.fromCharCode(byte) : " ");
}
