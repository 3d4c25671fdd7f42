import { Button, Checkbox, Menu, NumberInput, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Camera, FileUp, FolderUp, Link, Plus, StickyNote } from "lucide-react";
import { useNavigate } from "react-router";
import { client, dataOf } from "../api/client.ts";
import { feedPage } from "../api/feeds.ts";
import { type Closable, Dialog } from "../parts/actions.tsx";
import { useDialog } from "../parts/dialogs.tsx";
import { addFiles, addRun } from "./additions.ts";
import { chooseFiles } from "./upload.ts";

export function AddMenu() {
  const open = useDialog();
  return (
    <Menu width={220}>
      <Menu.Target>
        <Button aria-label="Add" px="sm">
          <Plus />
          <Text span inherit ml={6} visibleFrom="xs">
            Add
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<FileUp />} onClick={() => chooseFiles(addFiles)}>
          Files
        </Menu.Item>
        <Menu.Item leftSection={<FolderUp />} onClick={() => chooseFiles(addFiles, { folder: true })}>
          A folder
        </Menu.Item>
        <Menu.Item leftSection={<StickyNote />} onClick={() => open((close) => <NewNote onClose={close} />)}>
          A note
        </Menu.Item>
        <Menu.Item leftSection={<Link />} onClick={() => open((close) => <NewUrl onClose={close} />)}>
          A file from a URL
        </Menu.Item>
        <Menu.Item leftSection={<Camera />} onClick={() => open((close) => <NewUrl snapshot onClose={close} />)}>
          A snapshot of a page
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function NewNote({ onClose }: Closable) {
  const form = useForm({ initialValues: { title: "", body: "" } });
  const navigate = useNavigate();
  async function add() {
    const { title, body } = form.values;
    const { feed_id } = await dataOf(client.POST("/notes", { body: { body, title: title || null } }));
    await navigate(feedPage(feed_id));
  }
  return (
    <Dialog title="Add a note" verb="Add note" size="lg" action={add} onClose={onClose}>
      <TextInput label="Title" placeholder="The first line, if you leave this empty" {...form.getInputProps("title")} />
      <Textarea
        label="Text"
        description="Markdown works."
        rows={10}
        required
        data-autofocus
        {...form.getInputProps("body")}
      />
    </Dialog>
  );
}

function NewUrl({ snapshot, onClose }: Closable & { snapshot?: boolean }) {
  const form = useForm({ initialValues: { url: "", width: "" as number | string, full_page: true } });
  async function add() {
    const { width, full_page } = form.values;
    const typed = form.values.url.trim();
    const url = typed.includes("://") ? typed : `https://${typed}`;
    const { run_id } = await dataOf(
      snapshot
        ? client.POST("/snapshots", { body: { url, full_page, width: Number(width) || undefined } })
        : client.POST("/fetches", { body: { url } }),
    );
    addRun(url, run_id);
  }
  const [title, verb, about] = snapshot
    ? ["Add a snapshot", "Take snapshot", "Keeps a picture of the page, with its text."]
    : ["Add a file from a URL", "Download", "Downloads the file, and reads it as an upload."];

  return (
    <Dialog title={title} verb={verb} action={add} onClose={onClose}>
      <TextInput
        label="URL"
        description={about}
        placeholder="https://"
        inputMode="url"
        required
        data-autofocus
        {...form.getInputProps("url")}
      />
      {snapshot && (
        <>
          <NumberInput label="Window width" placeholder="The usual" suffix=" px" {...form.getInputProps("width")} />
          <Checkbox label="The whole length of the page" {...form.getInputProps("full_page", { type: "checkbox" })} />
        </>
      )}
    </Dialog>
  );
}
