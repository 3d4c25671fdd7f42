import { expect, test } from "@jest/globals";
import { openDocumentOf, relationships, zipOf } from "../support/documents.ts";
import { read } from "../support/reading.ts";

const lines = (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
const shape = (text, type?) =>
  `<p:sp><p:nvPr>${type ? `<p:ph type="${type}"/>` : ""}</p:nvPr><p:txBody>${lines(text)}</p:txBody></p:sp>`;
const cell = (text) => `<a:tc><a:txBody>${lines(text)}</a:txBody></a:tc>`;
const NUMBER = '<p:sp><p:txBody><a:p><a:fld type="slidenum"><a:t>2</a:t></a:fld></a:p></p:txBody></p:sp>';

const PPTX = zipOf({
  "_rels/.rels": relationships(["officeDocument", "/ppt/presentation.xml"]),
  "ppt/presentation.xml": `<p:sldIdLst>${[2, 0, 1].map((id) => `<p:sldId id="${256 + id}" r:id="r${id}"/>`).join("")}</p:sldIdLst>`,
  "ppt/_rels/presentation.xml.rels": relationships(
    ...[1, 2, 3].map((number) => ["slide", `slides/slide${number}.xml`]),
  ),
  "ppt/slides/slide3.xml": `<p:sld><p:grpSp>${shape("Spring 2026")}</p:grpSp>${shape("Harbour plan", "ctrTitle")}</p:sld>`,
  "ppt/slides/slide1.xml": `<p:sld>${shape("Costs", "title")}<p:graphicFrame><a:tr>${cell("Dredging")}${cell("40")}</a:tr></p:graphicFrame>${NUMBER}</p:sld>`,
  "ppt/slides/_rels/slide1.xml.rels": relationships(["notesSlide", "../notesSlides/notesSlide7.xml"]),
  "ppt/notesSlides/notesSlide7.xml": `<p:notes>${shape("Printed today", "dt")}${shape("Pause here", "body")}${NUMBER}</p:notes>`,
  "ppt/slides/slide2.xml": `<p:sld>${shape("Questions?")}</p:sld>`,
});

const frame = (text, kind = "outline") =>
  `<draw:frame presentation:class="${kind}"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`;
const ODP = openDocumentOf(
  "presentation",
  `<draw:page><draw:g>${frame("Spring 2026")}</draw:g>${frame("Harbour plan", "title")}</draw:page>
  <draw:page>${frame("Costs", "title")}${frame("<text:page-number>2</text:page-number>")}
    <table:table-row>${["Dredging", "40"].map((text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`).join("")}</table:table-row>
    <presentation:notes>${frame("Pause here", "notes")}</presentation:notes></draw:page>
  <draw:page><draw:custom-shape><text:p>Questions?</text:p></draw:custom-shape></draw:page>`,
);

test.each([
  ["talk.pptx", PPTX],
  ["talk.ppsx", PPTX],
  ["talk.potm", PPTX],
  ["talk.odp", ODP],
])("%s gives its slides in the order that they are shown, with titles, tables and notes", async (name, bytes) => {
  const { analyzer, sections, steps } = await read(name, bytes, { only: ["text", "outline"] });
  expect(analyzer).toBe("Doc");
  expect(sections.map(({ text }) => text)).toEqual([
    "Harbour plan\nSpring 2026",
    "Costs\nDredging\t40\nNotes: Pause here",
    "Questions?",
  ]);
  expect(steps.outline).toEqual([
    { name: "Slide 1: Harbour plan", start: 0 },
    { name: "Slide 2: Costs", start: 26 },
    { name: "Slide 3", start: 63 },
  ]);
});
