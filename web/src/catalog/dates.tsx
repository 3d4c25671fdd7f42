import { Button, Group, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useChange, useCounts, useFilter } from "./filter.ts";

export function Dates() {
  const { from = "", to = "" } = useFilter();
  const form = useForm({ initialValues: { from, to } });
  const change = useChange();
  const { data } = useCounts(true, { from: undefined, to: undefined });

  function apply(dates: typeof form.values) {
    form.setValues(dates);
    change((params) => {
      for (const [name, date] of Object.entries(dates)) {
        if (date) params.set(name, date);
        else params.delete(name);
      }
    });
  }

  return (
    <form onSubmit={form.onSubmit(apply)}>
      <Stack gap="sm">
        <Group gap={6}>
          {data?.year.map(({ value, count }) => (
            <Button
              key={value}
              size="compact-xs"
              variant="light"
              onClick={() => apply({ from: `${value}-01-01`, to: `${value}-12-31` })}
            >
              {value} ({count.toLocaleString()})
            </Button>
          ))}
        </Group>
        <Group grow gap="xs">
          <TextInput type="date" size="xs" label="From" {...form.getInputProps("from")} />
          <TextInput type="date" size="xs" label="Until" {...form.getInputProps("to")} />
        </Group>
        <Button type="submit" size="xs">
          Apply
        </Button>
      </Stack>
    </form>
  );
}
