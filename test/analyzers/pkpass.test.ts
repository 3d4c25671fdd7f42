import { describe, expect, test } from "@jest/globals";
import { zipOf } from "../support/documents.ts";
import { read } from "../support/reading.ts";

const PASS = {
  organizationName: "Fjord Ferries",
  description: "ticket",
  serialNumber: 4471,
  authenticationToken: "not-for-the-catalog",
  relevantDate: "2026-07-03T08:15+02:00",
  barcode: { format: "PKBarcodeFormatPDF417", message: "for old phones" },
  barcodes: [{ format: "PKBarcodeFormatQR", message: "FF/4471/BOO", altText: "4471" }],
  boardingPass: {
    transitType: "PKTransitTypeBoat",
    backFields: [{ key: "help", attributedValue: "<a href='https://example.org'>Call us</a>" }, null],
    primaryFields: [{ key: "from", label: "origin", value: "Bodø" }],
    auxiliaryFields: [{ key: "fare", label: "Fare", value: 0, currencyCode: "NOK" }],
  },
};
const STRINGS = {
  "de.lproj/pass.strings": '"origin" = "Abfahrtshafen";',
  "en.lproj/pass.strings": Buffer.from(
    '\ufeff/* "origin" = "Old"; */\n"origin" = "From";\nticket="\\"Ferry\\" caf\\U00e9";',
    "utf16le",
  ),
};
const passOf = (json, others = {}) => zipOf({ "pass.json": json, ...others });

describe("a Wallet pass", () => {
  test("gives its fields and barcodes in English, and not its token", async () => {
    const { analyzer, steps, text } = await read("ferry.pkpass", passOf(JSON.stringify(PASS), STRINGS));
    expect(analyzer).toBe("Pkpass");
    expect(steps.pass).toEqual({
      ...{ kind: "boarding pass", organization: "Fjord Ferries", description: '"Ferry" café', transit: "boat" },
      ...{ serial_number: "4471", date: "2026-07-03T08:15+02:00" },
      fields: [
        { label: "From", value: "Bodø" },
        { label: "Fare", value: "0 NOK" },
        { label: "help", value: "Call us" },
      ],
      barcodes: [{ format: "QR", message: "FF/4471/BOO", text: "4471" }],
    });
    expect(text).toContain("From: Bodø\nFare: 0 NOK\nhelp: Call us\nBarcode: FF/4471/BOO; 4471");
  });

  test("is read in the tenant's language when it has that", async () => {
    const settings = { ocr_languages: ["chi_sim", "deu"] };
    expect((await read("a.pkpass", passOf(JSON.stringify(PASS), STRINGS), { settings })).text).toContain(
      "Abfahrtshafen: Bodø",
    );
  });

  test("with no fields gives the tags that Wallet draws it from", async () => {
    const semantics = {
      eventType: "PKEventTypeSports",
      venueName: "Aspmyra",
      eventStartDateInfo: { date: "2026-06-12" },
      seats: [{ seatRow: 2 }],
    };
    const { text } = await read("a.pkpass", passOf(JSON.stringify({ eventTicket: {}, semantics })));
    expect(text).toBe("Kind: event ticket\nvenue name: Aspmyra\nevent start date: 2026-06-12\nseat row: 2");
  });

  test("may have a byte order mark, comments and trailing commas", async () => {
    const json =
      '\ufeff{ // spring\n "coupon": { "primaryFields": [{ "label": "Off", "value": "20%", },], }, "barcode": { "message": "C7" }, }';
    expect((await read("a.pkpass", passOf(json))).text).toBe("Kind: coupon\nOff: 20%\nBarcode: C7");
  });

  test.each([
    ["holds no pass.json", zipOf({ "icon.png": "" })],
    ["not a JSON object", passOf('{"coupon":')],
    ["cut short", passOf(JSON.stringify(PASS)).subarray(0, 200)],
  ])("that cannot be read says why: %s", async (cause, bytes) => {
    expect((await read("a.pkpass", bytes)).errors.pass).toContain(cause);
  });
});
