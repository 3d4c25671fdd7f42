// The ways in which a person changes something: a button, a form, and a form in a dialog.
import { ActionIcon, Button, type ButtonProps, Group, Menu, Modal, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries.ts";
import { type Draw, useDialog } from "./dialogs.tsx";
import classes from "./parts.module.css";
import { Problem } from "./states.tsx";

export function ActionButton({ action, ...props }: ButtonProps & { action: () => Promise<unknown> }) {
  const { mutate, isPending } = useAction(action);
  return <Button variant="default" size="xs" {...props} loading={isPending} onClick={() => mutate()} />;
}

/** Opens the dialog that adds to a list. */
export function AddButton({ dialog, children }: { dialog: Draw; children: string }) {
  const open = useDialog();
  return (
    <Button leftSection={<Plus />} onClick={() => open(dialog)}>
      {children}
    </Button>
  );
}

export const Overflow = ({ of, children }: { of: string; children: ReactNode }) => (
  <Menu>
    <Menu.Target>
      <ActionIcon aria-label={`More for ${of}`}>
        <Ellipsis />
      </ActionIcon>
    </Menu.Target>
    <Menu.Dropdown>{children}</Menu.Dropdown>
  </Menu>
);

interface FormProps {
  /** What the button says. */
  verb: string;
  action: () => Promise<unknown>;
  /** Called when the action has succeeded, or on Cancel. */
  onClose?: () => void;
  danger?: boolean;
  children: ReactNode;
}

/** A refusal is shown in the form, which keeps what was typed. */
export function Form({ verb, action, onClose, danger, children }: FormProps) {
  const { mutate, isPending, error } = useMutation({ mutationFn: action, onSuccess: onClose });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate();
      }}
    >
      <Stack>
        {children}
        <Stack gap="xs" className={classes.footer}>
          <Problem error={error} />
          <Group justify="flex-end" gap="xs">
            {onClose && (
              <Button variant="default" onClick={onClose}>
                Cancel
              </Button>
            )}
            <Button type="submit" color={danger ? "red" : undefined} loading={isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}

export interface Closable {
  onClose: () => void;
}

export const Dialog = ({ title, size, ...form }: FormProps & Closable & { title: string; size?: string }) => (
  <Modal opened title={title} size={size} onClose={form.onClose} closeOnClickOutside={false}>
    <Form {...form} />
  </Modal>
);

export const Confirm = ({ children, ...dialog }: Parameters<typeof Dialog>[0]) => (
  <Dialog danger {...dialog}>
    <Text size="sm">{children}</Text>
  </Dialog>
);
