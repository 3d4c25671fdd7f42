import * as icons from "lucide-react";
import { BACKEND } from "../api/feeds.ts";

/** A name and a picture for each type, and whether it holds anything to sync. The rest comes from its declaration. */
const LOOKS: Record<string, [name: string, Icon: icons.LucideIcon, syncs: boolean] | undefined> = {
  filesystem: ["Folder", icons.Folder, true],
  s3: ["S3 bucket", icons.Cylinder, true],
  webdav: ["WebDAV", icons.Cloud, true],
  git: ["Git repository", icons.GitBranch, true],
  imap: ["Mailbox", icons.Mail, true],
  rss: ["RSS feed", icons.Rss, true],
  github: ["GitHub issues", icons.CircleDot, true],
  notion: ["Notion", icons.NotebookText, true],
  slack: ["Slack", icons.Hash, true],
  [BACKEND]: ["Model server", icons.Cpu, false],
  web: ["Web", icons.Globe, false],
  search: ["Web search", icons.Search, false],
  places: ["Places", icons.MapPin, false],
  mcp: ["MCP server", icons.Plug, false],
};

export function lookOf(type: string) {
  const [name, Icon, syncs] = LOOKS[type] ?? [type, icons.Box, true];
  return { name, Icon, syncs };
}
