type Value = string | number | boolean | null | undefined;

/** The named values of an event, a contact, a pass or a book. */
type Fields = Record<string, Value | Value[]>;

const listOf = (value: Value | Value[]) => [value].flat().filter((item) => item === 0 || Boolean(item));

/** The fields that hold something. */
export const filled = <T extends Fields>(fields: T): Partial<T> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => listOf(value).length > 0)) as Partial<T>;

/** A line for each field that holds something: `{ all_day: true }` reads "All day: yes". */
export const asLines = (fields: Fields): string =>
  Object.entries(filled(fields))
    .map(([name, value]) => {
      const label = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
      return `${label}: ${value === true ? "yes" : listOf(value).join("; ")}`;
    })
    .join("\n");

/** The pieces that hold something, with a separator between them. */
export const joined = (separator: string, pieces: Value[]): string => listOf(pieces).join(separator);
