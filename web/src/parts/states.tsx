// What stands in for content: while it loads, when it cannot, and when there is none.
import { Alert, Center, Group, Loader, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../api/queries.ts";

export function Problem({ error, title }: { error: unknown; title?: string }) {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert />} title={title} styles={{ body: { minWidth: 0 } }}>
      {messageOf(error)}
    </Alert>
  );
}

export const Waiting = () => (
  <Center p="xl" role="status" aria-label="Loading">
    <Loader size="sm" />
  </Center>
);

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown };
  children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>) {
  if (data !== undefined) return children(data);
  return error ? <Problem error={error} /> : <Waiting />;
}

interface EmptyProps {
  Icon: LucideIcon;
  title: string;
  children: ReactNode;
  actions?: ReactNode;
}

export const Empty = ({ Icon, title, children, actions }: EmptyProps) => (
  <Stack align="center" gap="xs" py={56} px="md" ta="center">
    <ThemeIcon variant="light" size={56} fz={24} radius="xl" mb={4}>
      <Icon />
    </ThemeIcon>
    <Title order={2}>{title}</Title>
    <Text c="dimmed" size="sm" maw={440}>
      {children}
    </Text>
    {actions && (
      <Group justify="center" gap="xs" mt="sm">
        {actions}
      </Group>
    )}
  </Stack>
);

export const Aside = ({ children }: { children: ReactNode }) => (
  <Text c="dimmed" size="sm">
    {children}
  </Text>
);
