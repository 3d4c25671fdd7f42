import { ThemeIcon } from "@mantine/core";
import * as icons from "lucide-react";

interface Kind {
  name: string;
  Icon: icons.LucideIcon;
  color: string;
}

/** Tried in order against a feed's type and content type. */
const KINDS: [RegExp, string, icons.LucideIcon, string][] = [
  [/^xixo:note/, "Conversation", icons.MessagesSquare, "cyan"],
  [/^xixo:address/, "Address", icons.SquareSlash, "cyan"],
  [/^xixo:tag/, "Tag", icons.Tag, "gray"],
  [/xixo\.page/, "Snapshot", icons.Camera, "indigo"],
  [/xixo\.entry/, "Entry", icons.Rss, "orange"],
  [/\/pdf/, "PDF", icons.FileText, "red"],
  [/ image\//, "Image", icons.Image, "grape"],
  [/ video\//, "Video", icons.Film, "pink"],
  [/ audio\//, "Audio", icons.AudioLines, "violet"],
  [/spreadsheet|excel|csv|tab-separated/, "Spreadsheet", icons.Table2, "green"],
  [/presentation|powerpoint/, "Slides", icons.Presentation, "orange"],
  [/word|opendocument|rtf/, "Document", icons.FileText, "blue"],
  [/epub/, "Book", icons.BookOpen, "teal"],
  [/message\/|mbox|outlook|tnef/, "Email", icons.Mail, "indigo"],
  [/calendar/, "Calendar", icons.CalendarDays, "pink"],
  [/vcard/, "Contact", icons.Contact, "teal"],
  [/pkpass/, "Pass", icons.Ticket, "violet"],
  [/html/, "Web page", icons.Globe, "indigo"],
  [/zip|tar|compressed|bzip|xz|rar/, "Archive", icons.FileArchive, "orange"],
  [/json|xml|yaml/, "Data", icons.Braces, "lime"],
  [/markdown/, "Note", icons.StickyNote, "yellow"],
  [/ text\//, "Text", icons.TextAlignStart, "blue"],
];

export interface Typed {
  type?: string;
  mime: string | null;
}

export function kindOf({ type = "", mime }: Typed): Kind {
  const [, name = "File", Icon = icons.File, color = "gray"] =
    KINDS.find(([pattern]) => pattern.test(`${type} ${mime ?? ""}`)) ?? [];
  return { name, Icon, color };
}

export function KindIcon({ of, size = 32 }: { of: Typed; size?: number }) {
  const { Icon, color } = kindOf(of);
  return (
    <ThemeIcon variant="light" color={color} size={size} fz={size / 2.2}>
      <Icon />
    </ThemeIcon>
  );
}
