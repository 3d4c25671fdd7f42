import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { duration } from "./wording.ts";

interface IntervalProps extends Omit<NativeSelectProps, "value" | "onChange"> {
  /** What no interval at all means. */
  none: string;
  offered: number[];
  value: number | null;
  onChange: (seconds: number | null) => void;
}

/** A value that was set through the API is offered too. */
export function Interval({ none, offered, value, onChange, ...props }: IntervalProps) {
  const all = [...new Set([...offered, ...(value ? [value] : [])])].sort((one, other) => one - other);
  const data = [
    { value: "", label: none },
    ...all.map((seconds) => ({ value: String(seconds), label: duration(1000 * seconds) })),
  ];
  return (
    <NativeSelect
      {...props}
      data={data}
      value={String(value ?? "")}
      onChange={({ target }) => onChange(Number(target.value) || null)}
    />
  );
}
