import { readFile } from "node:fs/promises";
import type { PDFField } from "@cantoo/pdf-lib";
import type { Input } from "../analyzer.ts";

export interface Field {
  name: string;
  value: string;
}

/** The form fields that have been filled in. */
export async function formFields({ path }: Input): Promise<Field[]> {
  const lib = await import("@cantoo/pdf-lib");

  function valueOf(field: PDFField): string | undefined {
    if (field instanceof lib.PDFTextField) return field.isPassword() ? undefined : field.getText();
    if (field instanceof lib.PDFCheckBox) return field.isChecked() ? "checked" : undefined;
    if (field instanceof lib.PDFRadioGroup) return field.getSelected();
    if (field instanceof lib.PDFDropdown || field instanceof lib.PDFOptionList) return field.getSelected().join(", ");
    return undefined;
  }

  try {
    const document = await lib.PDFDocument.load(await readFile(path), { password: "", updateMetadata: false });
    return document
      .getForm()
      .getFields()
      .map((field) => ({ name: field.getName(), value: valueOf(field)?.trim() ?? "" }))
      .filter(({ value }) => value);
  } catch {
    // Poppler opens forms that this parser refuses, and its text layer holds every value that is shown on the page.
    return [];
  }
}
