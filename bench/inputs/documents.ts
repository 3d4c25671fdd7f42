// Typed files. Each ends with `ending`, so that finding that shows that all of it was read.
import { paragraph, zipOf } from "../../test/support/documents.ts";
import { composed } from "../../test/support/mail.ts";
import { pdfOf } from "../../test/support/pages.ts";
import { workbook } from "../../test/support/workbooks.ts";
import { pageOfLines, paragraphs, title } from "./prose.ts";
import { between, type Random, several } from "./random.ts";

export type Maker = (random: Random, size: number, ending: string) => Buffer | string | Promise<Buffer | string>;

const OPEN_XML = "http://schemas.openxmlformats.org";

export const typedPdf: Maker = (random, pages, ending) =>
  pdfOf(several(pages, (page) => ({ typed: [...pageOfLines(random, 44, 85), page === pages - 1 ? ending : ""] })));

export const note: Maker = (random, count, ending) =>
  [`# ${title(random)}`, ...paragraphs(random, count), ending].join("\n\n");

export const mail: Maker = (random, count, ending) =>
  composed({
    subject: title(random),
    messageId: `<${between(random, 1, 1e9)}@example.org>`,
    text: [...paragraphs(random, count), ending].join("\n\n"),
  });

export const html = (random: Random, count: number, ending: string) =>
  `<!doctype html><title>${title(random)}</title><p>${[...paragraphs(random, count), ending].join("</p><p>")}</p>`;

/** With the namespaces and content types that the peers need, and that the tests' own leave out. */
export const docx: Maker = (random, count, ending) =>
  zipOf({
    "[Content_Types].xml": `<?xml version="1.0"?><Types xmlns="${OPEN_XML}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    "_rels/.rels": `<?xml version="1.0"?><Relationships xmlns="${OPEN_XML}/package/2006/relationships">
      <Relationship Id="r0" Type="${OPEN_XML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    "docProps/core.xml": `<?xml version="1.0"?><cp:coreProperties xmlns:cp="${OPEN_XML}/package/2006/metadata/core-properties"
      xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>${title(random)}</dc:title></cp:coreProperties>`,
    "word/document.xml": `<?xml version="1.0"?><w:document xmlns:w="${OPEN_XML}/wordprocessingml/2006/main">
      <w:body>${[...paragraphs(random, count), ending].map(paragraph).join("")}</w:body></w:document>`,
  });

export const ledger = (random: Random, rows: number, ending: string) => [
  ["Date", "Item", "Quantity", "Amount"],
  ...several(rows, (row) => [
    `2024-0${between(random, 1, 9)}-${between(random, 10, 28)}`,
    row === rows - 1 ? ending : title(random),
    between(random, 1, 40),
    between(random, 100, 99_999) / 100,
  ]),
];

export const xlsx: Maker = (random, rows, ending) => workbook({ Ledger: ledger(random, rows, ending) }, "xlsx");
