import { Box, Button, Card, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./parts.module.css";
import { Aside } from "./states.tsx";

interface Headed {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

const Heading = ({ order, title, about, actions }: Omit<Headed, "children"> & { order: 1 | 2 }) => (
  <Group justify="space-between" gap="sm">
    <Box flex={about ? "1 1 16rem" : 1}>
      <Title order={order}>{title}</Title>
      {about && <Aside>{about}</Aside>}
    </Box>
    {actions}
  </Group>
);

export const Page = ({ width = 1060, children, ...heading }: Headed & { width?: number | string }) => (
  <Stack maw={width} mx="auto">
    <title>{`${heading.title} · xixo`}</title>
    <Heading order={1} {...heading} />
    {children}
  </Stack>
);

export const Section = ({ children, ...heading }: Headed) => (
  <Stack component="section" gap="sm">
    <Heading order={2} {...heading} />
    {children}
  </Stack>
);

export const Panel = ({ title, actions, children }: Omit<Headed, "about">) => (
  <Card component="section" aria-label={title}>
    <Group justify="space-between" mb="xs" wrap="nowrap">
      <Title order={2} size="h3">
        {title}
      </Title>
      {actions}
    </Group>
    <Stack gap="xs">{children}</Stack>
  </Card>
);

export const Rows = ({ children }: { children: ReactNode }) => (
  <Card component="ul" p={0} m={0}>
    {children}
  </Card>
);

interface RowProps {
  icon?: ReactNode;
  title: ReactNode;
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export const Row = ({ icon, title, badges, actions, children }: RowProps) => (
  <li className={classes.row}>
    <Group flex="1 1 14rem" miw={0} gap="sm" wrap="nowrap">
      {icon}
      <Stack flex={1} miw={0} gap={2}>
        <Group gap="2px 8px">
          <Text size="sm" fw={600} miw={0}>
            {title}
          </Text>
          {badges}
        </Group>
        {children}
      </Stack>
    </Group>
    {actions && (
      <Group gap="xs" ml="auto" wrap="nowrap">
        {actions}
      </Group>
    )}
  </li>
);

interface PagedQuery {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export const More = ({ of }: { of: PagedQuery }) =>
  of.hasNextPage && (
    <Button variant="subtle" size="xs" loading={of.isFetchingNextPage} onClick={() => void of.fetchNextPage()}>
      Show more
    </Button>
  );
