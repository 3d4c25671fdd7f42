import { Button, Code, Group, Modal, Stack, Text } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import type { Closable } from "../parts/actions.tsx";

export function Secret({ title, secret, onClose }: Closable & { title: string; secret: string }) {
  const { copy, copied } = useClipboard();
  return (
    <Modal opened title={title} size="lg" onClose={onClose} closeOnClickOutside={false}>
      <Stack>
        <Text size="sm">Copy it now. It is not shown again.</Text>
        <Code p="sm" fz="sm" style={{ userSelect: "all" }}>
          {secret}
        </Code>
        <Group justify="flex-end" gap="xs">
          {/* A page on plain HTTP has the clipboard only on loopback. */}
          {isSecureContext && (
            <Button variant="default" leftSection={copied ? <Check /> : <Copy />} onClick={() => copy(secret)}>
              {copied ? "Copied" : "Copy"}
            </Button>
          )}
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
