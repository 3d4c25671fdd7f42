import { CloseButton, Kbd, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useRef, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { TYPING_MS } from "../parts/pickers.tsx";

export function SearchBox() {
  const { pathname, search } = useLocation();
  const navigate = useNavigate();
  const input = useRef<HTMLInputElement>(null);
  const inCatalog = pathname === "/";
  // What is being typed runs ahead of the address, which otherwise has the last word.
  const [draft, setDraft] = useState<string>();
  const shown = draft ?? new URLSearchParams(search).get("q") ?? "";

  const go = useDebouncedCallback((q: string, typing: boolean) => {
    const params = new URLSearchParams(inCatalog ? search : "");
    const replace = params.has("q");
    if (q.trim()) params.set("q", q);
    else params.delete("q");
    void navigate({ pathname: "/", search: params.toString() }, { replace, state: { typing }, flushSync: true });
    setDraft(undefined);
  }, TYPING_MS);

  function submit(q: string) {
    go(q, false);
    go.flush();
  }
  const focus = () => input.current?.select();
  useHotkeys([
    ["/", focus],
    ["mod+K", focus],
  ]);

  return (
    <form
      role="search"
      style={{ flex: "0 1 40rem" }}
      onSubmit={(event) => {
        event.preventDefault();
        submit(shown);
      }}
    >
      <TextInput
        ref={input}
        aria-label="Search"
        placeholder="Search everything"
        variant="filled"
        enterKeyHint="search"
        autoComplete="off"
        leftSection={<Search />}
        rightSection={
          shown ? (
            <CloseButton size="sm" aria-label="Clear the search" onClick={() => submit("")} />
          ) : (
            <Kbd size="xs" visibleFrom="sm">
              /
            </Kbd>
          )
        }
        value={shown}
        onChange={({ target: { value } }) => {
          setDraft(value);
          go(value, true);
        }}
      />
    </form>
  );
}
