// Tells a row that sums up others from a record. The word alone does not: people shop at Total Wine.
import { blocksOf } from "./blocks.ts";
import { type Cell, folded, isUnsaved, type Row, shown, type Value } from "./sheet.ts";
import type { Table } from "./table.ts";
import { readingIn, valueOf } from "./values.ts";

const WORD =
  "(?:(?:grand|sub|sous|overall)[- ]?)?(?:totals?|totale?s?|totaal|subtotaal|totalt|totaux)|sum|summa|suma|" +
  "(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt(?:ergebnis|betrag)?|razem|celkem|yhteensä|toplam|итого|всего|[合小総总][計计]|[합소]계";
const MENTION = /tota|sum|gesamt|razem|celkem|yhteensä|toplam|итого|всего|[計计계]/i;
const LABEL = new RegExp(`^\\P{L}*?(?:(?:${WORD})(?!\\p{L})(.*)|(.*)(?<!\\p{L})(?:${WORD})\\P{L}*)$`, "u");
/** What follows "Total" in a label that could not be anybody's name. */
const GENERAL =
  /^(?:$|(?:for|of|all|in|incl|excl|due|paid|amount|net|gross|général|general|geral|ht|ttc|q\d|\d{4})(?!\p{L})|(?:[\p{L}-]+ )?(?:costs?|expenses?|expenditure|income|revenues?|sales|assets|liabilities|equity)$)/u;

const PERIOD = /^(?:daily|day|(?:week|month|quarter|year)(?:ly)?|annual)(?: \d+)?$/;

const STATISTIC = "average|avg|mean|median|minimum|maximum|durchschnitt|mittelwert|moyenne|promedio";
const MENTIONS_STATISTIC = new RegExp(`(?<!\\p{L})(?:${STATISTIC}|min|max)(?!\\p{L})`, "iu");
/** Max, Min and the Mean Fiddler are left out of this, and have to prove themselves by their amounts. */
const ONLY_STATISTIC = new RegExp(`^(?:${STATISTIC})(?:\\P{L}*$| (?:per|of|for) | \\()`, "iu");

/** How a remark on a row of its own differs from a record that has only a name. */
const NOTE = /^[#*(`]|:( |$)|\p{Ll}{4}\.$/u;
const UNIT = /^(?:[[(].{1,12}[\])]|\p{Sc}|[-%]|[kmc]?[gml]|kwh|pcs|units?|usd|eur|gbp|chf)?$/iu;

/** Half a cent. */
const ROUNDING = 0.00501;
/** A row that is plainly labelled may be the rounded sum of rounded figures. */
const SLACK = 0.01;
const LONGEST_LABEL = 80;
/** How many earlier totals a later one may reach back over. */
const LEVELS = 16;

type Values = (Value | undefined)[];

/** The sums of each column so far, and how many records they cover. */
interface Sums {
  records: number;
  columns: number[];
}

/** The least and the greatest amount of each column. */
type Extremes = ([number, number] | undefined)[];

/**
 * Makes a test that is given a sheet's rows in order, each with its cells' values. It says whether a row is no record
 * in the table that a column belongs to or, with no column, in any of the tables that stand side by side.
 */
export function totalsOf(table: Table): (row: Row, values: Values) => (column?: number) => boolean {
  const blocks = blocksOf(table, (cell) => subjectOf(cell) !== undefined);
  const tests = blocks.map(({ start, end }) => {
    const test = totalsWithin({ ...table, header: trimmed(table.header.slice(start, end)) });
    if (blocks.length === 1) return test;
    return ({ number, cells }: Row, values: Values) => {
      const own = trimmed(cells.slice(start, end));
      return own.length === 0 || test({ number, cells: own }, values.slice(start, start + own.length));
    };
  });
  return (row, values) => {
    const found = tests.map((test) => test(row, values));
    return (column) =>
      column === undefined ? found.every(Boolean) : found[blocks.findIndex(({ end }) => column < end)] === true;
  };
}

const trimmed = <T>(cells: T[]) => cells.slice(0, cells.findLastIndex(Boolean) + 1);

function totalsWithin(table: Table): (row: Row, values: Values) => boolean {
  const sums: Sums = { records: 0, columns: [] };
  /** The sums as they stood at the start, and wherever a group of records may have begun. */
  const starts = [structuredClone(sums)];
  /** The columns in which every record has had words, a date or, in the first, an id. */
  let described: number[] | undefined;
  let previous: Row | undefined;
  let heading = "";
  let afterTotal = false;
  const extremes: Record<"table" | "group", Extremes> = { table: [], group: [] };

  const amountOf = (value?: Value) =>
    value?.kind === "number"
      ? Number(value.continental ? readingIn(value, table.usualNotation(value) ?? "english") : value.value)
      : 0;

  /** Whether most of a row's amounts are the sums of at least so many records above it. */
  function addsUp(values: Values, records = 2, slack = 0): boolean {
    const amounts = values.map(amountOf);
    return starts.some((start) => {
      const matchesSum = (amount: number, column: number) =>
        amount !== 0 &&
        Math.abs((sums.columns[column] ?? 0) - (start.columns[column] ?? 0) - amount) <
          ROUNDING + slack * Math.abs(amount);
      const matches = amounts.filter(matchesSum).length;
      return sums.records - start.records >= records && matches > 0 && matches * 2 >= amounts.filter(Boolean).length;
    });
  }

  function isTotal({ cells }: Row, values: Values): boolean {
    if (cells.some((cell, column) => isSum(cell) && column < table.header.length)) return true;
    // With no record to compare a row with, only its first cell can be told from a remark such as "paid in total".
    const labels = previous ? cells : cells.slice(0, cells.findIndex(Boolean) + 1);
    const at = labels.findIndex((cell) => subjectOf(cell) !== undefined);
    const subject = subjectOf(cells[at]);
    if (subject === undefined && described?.some((column) => cells[column])) return false;

    const details = described?.filter((column) => column !== at) ?? [];
    const lacksDetails = details.length > 0 && details.every((column) => !cells[column]);
    if (subject === undefined) return lacksDetails && addsUp(values);

    const hasDate = values.some((value) => value?.kind === "date");
    if (/^(sub-? ?|grand )total/i.test(shown(cells[at]))) return true;
    // Words where the records have a date or a number are nobody's name.
    if (!hasDate && valueOf(previous?.cells[at])) return true;
    const likeRecord = hasDate || (details.length > 0 && details.every((column) => cells[column]));
    const namesGroup = subject === heading || previous?.cells.some((cell) => folded(shown(cell)) === subject);
    const endsWithWord = subject !== "" && folded(shown(cells[at])).startsWith(subject);
    const isRemark = endsWithWord && !isPeriod(subject) && !described?.includes(at) && !values.slice(at).some(amountOf);
    if (likeRecord && isRemark) return false;
    if (GENERAL.test(subject) || isPeriod(subject) || (namesGroup && !hasDate))
      return !likeRecord || addsUp(values, 1, SLACK);
    if (!likeRecord) return addsUp(values) || (lacksDetails && sums.records > 1);
    // A name starts with the word, as Total Wine does, and a subtotal's label more often ends with it.
    return (endsWithWord || Boolean(namesGroup)) && addsUp(values, starts.length > 1 ? 1 : 2);
  }

  /** Whether a row gives the average, the least or the greatest of the records above it. */
  function isStatistic({ cells }: Row, values: Values): boolean {
    const label = cells.map(shown).find((text) => MENTIONS_STATISTIC.test(text));
    if (label === undefined) return false;
    const fits = (amount: number, column: number) =>
      [extremes.table, extremes.group].some((known) => known[column]?.includes(amount)) ||
      starts.some(({ records, columns }) => {
        const mean = ((sums.columns[column] ?? 0) - (columns[column] ?? 0)) / (sums.records - records);
        return Math.abs(mean - amount) < ROUNDING + SLACK * Math.abs(amount);
      });
    const amounts = values.flatMap((value, column) => (value?.kind === "number" ? fits(amountOf(value), column) : []));
    return ONLY_STATISTIC.test(label) || amounts.filter(Boolean).length * 2 > amounts.length;
  }

  function startGroup() {
    if (starts.at(-1)?.records === sums.records) return;
    if (starts.push({ ...sums, columns: [...sums.columns] }) > LEVELS) starts.splice(1, 1);
  }

  return (row, values) => {
    const { cells } = row;
    const apart = previous !== undefined && row.number > previous.number + 1;
    afterTotal = isTotal(row, values) || (afterTotal && isStatistic(row, values));
    if (afterTotal || repeatsHeader(cells, table) || (!previous && givesUnits(cells))) {
      startGroup();
      return true;
    }
    if (cells.length === 1 && !values[0] && !isUnsaved(cells[0]) && table.header.length > 1) {
      heading = folded(shown(cells[0]));
      startGroup();
      return apart || NOTE.test(heading);
    }
    if (apart) startGroup();
    previous = row;
    if (starts.at(-1)?.records === sums.records++) extremes.group = [];
    values.forEach((value, column) => {
      if (value?.kind !== "number") return;
      const amount = amountOf(value);
      sums.columns[column] = (sums.columns[column] ?? 0) + amount;
      widen(extremes.table, column, amount);
      widen(extremes.group, column, amount);
    });
    const describes = (column: number) =>
      Boolean(cells[column]) && !isUnsaved(cells[column]) && (column === 0 || values[column]?.kind !== "number");
    if (!described?.every(describes)) described = (described ?? [...cells.keys()]).filter(describes);
    return false;
  };
}

function widen(extremes: Extremes, column: number, amount: number): void {
  const range = (extremes[column] ??= [amount, amount]);
  range[0] = Math.min(range[0], amount);
  range[1] = Math.max(range[1], amount);
}

/** "monthly", "january" or "march 2024". */
const isPeriod = (subject: string) =>
  PERIOD.test(subject) || [subject, `${subject} 2000`].some((text) => valueOf(text)?.kind === "date");

/** What a label says it is the total of: "east" for "East Total", and "" for "Subtotal:". */
export function subjectOf(cell?: Cell): string | undefined {
  if (typeof cell !== "string" || cell.length > LONGEST_LABEL || !MENTION.test(cell)) return undefined;
  // "Sum" and "Suma" are names too, so they are treated as one would be.
  if (/^sum+a?$/i.test(cell)) return "sum";
  const [label, after, before] = LABEL.exec(folded(cell)) ?? [];
  return label && (after ?? before ?? "").replace(/\(.*\)|^[^\p{L}\d(]+|[^\p{L}\d)]+$/gu, "").trim();
}

/** Printed reports repeat their header on every page. */
const repeatsHeader = (cells: Cell[], { header }: Table) =>
  cells.length === header.length && cells.length > 1 && cells.every((cell, column) => cell === header[column]);

const givesUnits = (cells: Cell[]) =>
  cells.length > 1 && cells.every((cell) => typeof cell === "string" && UNIT.test(cell) && !/\d/.test(cell));

const isSum = (cell: Cell) => typeof cell !== "string" && cell.sums;
