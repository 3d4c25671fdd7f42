import { z } from "zod";

const operand = z.union([z.string(), z.number(), z.boolean()]);
const oneOrMore = z.union([operand, z.array(operand).min(1)]);

const comparisons = z
  .strictObject({
    eq: oneOrMore.describe("Equal to this, or to any of these."),
    ne: oneOrMore.describe("Equal to none of these."),
    gt: operand.describe("Greater, or later, than this."),
    gte: operand.describe("At least this, or from this date on."),
    lt: operand.describe("Less, or earlier, than this."),
    lte: operand.describe("At most this, or up to and including this date."),
    contains: operand.describe("Holds this text."),
  })
  .partial();

export const question = z
  .strictObject({
    op: z.enum(["sum", "count", "average", "min", "max"]),
    column: z.string().optional().describe("The column to work on. `count` without it counts rows."),
    sheet: z.string().optional().describe("Needed when more than one sheet has the columns."),
    where: z
      .record(z.string(), z.union([oneOrMore, comparisons]))
      .optional()
      .describe(
        'Conditions that a row must all meet, by column: {"City": "Oslo", "Amount": {"gt": 100}, "Date": "2024-03"}. ' +
          "Case is ignored. A date is written 2024-03-31, and 2024-03 or 2024 stands for all of that month or year.",
      ),
    decimal: z.enum(["point", "comma"]).optional().describe("Says how to read 1.234 when the file does not."),
    dates: z
      .enum(["day-first", "month-first"])
      .optional()
      .describe("Says how to read 01/02/2024 when the file does not."),
  })
  .refine(({ op, column }) => op === "count" || column, { path: ["column"], error: "Only `count` needs no column." });

export const answer = z.object({
  value: z
    .union([z.number(), z.string(), z.null()])
    .describe(
      "A number. The `min` or `max` of dates is an ISO date, and an `average`, `min` or `max` of no rows is null.",
    ),
  rows: z.int().describe("How many rows it covers."),
});

export type Question = z.infer<typeof question>;
export type Answer = z.infer<typeof answer>;
export type Operand = z.infer<typeof operand>;
export type Comparisons = z.infer<typeof comparisons>;
