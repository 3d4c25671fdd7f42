// Makes workbooks: through SheetJS as a spreadsheet program would, or from XML where a test needs one exact quirk.
import * as XLSX from "@e965/xlsx";
import { zipOf } from "./documents.ts";

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** `sheets` maps each name to its rows. A cell is a plain value or one of SheetJS's cell objects. */
export function workbook(sheets, bookType, properties = {}) {
  const book = { ...XLSX.utils.book_new(), Workbook: { WBProps: properties } };
  for (const name of Object.keys(sheets))
    XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet(sheets[name]), name);
  return XLSX.write(book, { type: "buffer", bookType, bookSST: true });
}

export const formatted = (v, z) => ({ t: "n", v, z });

export const relations = (targets) =>
  `<Relationships>${Object.keys(targets)
    .map((type) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${targets[type]}"/>`)
    .join("")}</Relationships>`;

export const xlsxOf = (rows, parts = {}) =>
  zipOf({
    "_rels/.rels": relations({ officeDocument: "xl/workbook.xml" }),
    "xl/workbook.xml": `<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations({ worksheet: "/xl/sheet.xml", sharedStrings: "strings.xml" }),
    "xl/sheet.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    ...parts,
  });

export const odsOf = (rows, parts = {}) =>
  zipOf({
    "content.xml": `<office:spreadsheet><table:table table:name="Data">${rows}</table:table></office:spreadsheet>`,
    ...parts,
  });

/** What Excel saves when a workbook has a password: a compound file around the encrypted zip. */
export function lockedXlsx() {
  const container = XLSX.CFB.utils.cfb_new();
  for (const name of ["EncryptionInfo", "EncryptedPackage"])
    XLSX.CFB.utils.cfb_add(container, name, Buffer.alloc(64, 4));
  return XLSX.CFB.write(container, { type: "buffer" });
}
