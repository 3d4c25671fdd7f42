import { ActionIcon, Stack, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useNavigate } from "react-router";
import { client, dataOf } from "../api/client.ts";
import { Problem } from "../parts/states.tsx";
import classes from "./ask.module.css";

/** Opens a conversation, or with `feedId` goes on with one. */
export function Composer({ feedId, waiting }: { feedId?: number; waiting?: boolean }) {
  const [question, setQuestion] = useInputState("");
  const navigate = useNavigate();
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => dataOf(client.POST("/asks", { body: { question, feed_id: feedId } })),
    onSuccess({ feed_id }) {
      setQuestion("");
      if (!feedId) void navigate(`/ask/${feed_id}`);
    },
  });
  const ready = question.trim() !== "" && !waiting && !isPending;

  return (
    <Stack gap="xs" className={classes.composer}>
      <Problem error={error} />
      <Textarea
        aria-label="Question"
        placeholder={feedId ? "Ask a follow-up" : "Ask a question"}
        size="md"
        radius="lg"
        autosize
        maxRows={6}
        autoFocus
        value={question}
        onChange={setQuestion}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (ready) mutate();
        }}
        rightSection={
          <ActionIcon
            aria-label="Send"
            variant="filled"
            color="cyan"
            radius="xl"
            disabled={!ready}
            loading={isPending}
            onClick={() => mutate()}
          >
            <ArrowUp />
          </ActionIcon>
        }
      />
    </Stack>
  );
}
