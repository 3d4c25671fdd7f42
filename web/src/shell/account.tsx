import { ActionIcon, Menu, useMantineColorScheme } from "@mantine/core";
import { Check, CircleUser, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { client } from "../api/client.ts";
import { useAction } from "../api/queries.ts";

const SCHEMES = [
  { scheme: "light", name: "Light", Icon: Sun },
  { scheme: "dark", name: "Dark", Icon: Moon },
  { scheme: "auto", name: "As the system", Icon: Monitor },
] as const;

export function Account({ tenant }: { tenant: string }) {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = useAction(async () => {
    await client.DELETE("/session");
    // A new page keeps nothing of this tenant's in memory. The old one has nothing left to do.
    location.assign("/app/");
    await new Promise(() => undefined);
  });

  return (
    <Menu width={200}>
      <Menu.Target>
        <ActionIcon size={36} fz="lg" aria-label="Account and appearance">
          <CircleUser />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Appearance</Menu.Label>
        {SCHEMES.map(({ scheme, name, Icon }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon />}
            rightSection={scheme === colorScheme && <Check role="img" aria-label="chosen" />}
            onClick={() => setColorScheme(scheme)}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Label>Tenant: {tenant}</Menu.Label>
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
