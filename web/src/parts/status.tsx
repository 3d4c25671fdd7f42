import { Badge, Loader } from "@mantine/core";
import type { Analysis } from "../api/client.ts";

const STATUSES: Record<Analysis["status"], [name: string, color: string]> = {
  queued: ["Queued", "gray"],
  running: ["Running", "cyan"],
  done: ["Done", "green"],
  failed: ["Failed", "red"],
  cancelled: ["Stopped", "yellow"],
  gated: ["Gated", "yellow"],
};

export function Status({ status }: Pick<Analysis, "status">) {
  const [name, color] = STATUSES[status];
  return (
    <Badge color={color} flex="none" leftSection={status === "running" && <Loader size={10} color="currentColor" />}>
      {name}
    </Badge>
  );
}
