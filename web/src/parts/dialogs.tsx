import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { useLocation } from "react-router";

export type Draw = (onClose: () => void) => ReactNode;

const Opener = createContext<(draw: Draw) => void>(() => undefined);

/** Opens a dialog, in place of any that is open. It outlives the row or the menu that it was opened from. */
export const useDialog = () => use(Opener);

/** A menu's item is gone by the time that its dialog closes, so the menu's button stands in for it. */
function focused(): HTMLElement | null {
  const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButton ? document.getElementById(menuButton) : (document.activeElement as HTMLElement | null);
}

interface Opened {
  draw: Draw;
  opener: HTMLElement | null;
  /** Following a link in it leaves it behind. */
  page: string;
}

export function Dialogs({ children }: { children: ReactNode }) {
  const [opened, setOpened] = useState<Opened>();
  const page = useLocation().pathname;
  if (opened && opened.page !== page) setOpened(undefined);

  function open(draw: Draw) {
    const opener = focused();
    setOpened((earlier) => ({ draw, page, opener: earlier?.opener ?? opener }));
  }
  // A form that has opened the next dialog still closes itself.
  const close = () => setOpened((current) => (current === opened ? undefined : current));
  useEffect(() => () => opened?.opener?.focus(), [opened]);

  return (
    <Opener value={open}>
      {children}
      {opened?.draw(close)}
    </Opener>
  );
}
