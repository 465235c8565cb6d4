// Keys that are typed while the page is about to change are meant for the page that comes, so they wait for it.
import { useCallback, useEffect, useRef, useState, useTransition } from "react";
import { NAVIGATION } from "../ui/input-guards";

export interface Keystroke {
  key: string;
  /** On the clock of `performance.now`. */
  at: number;
}

/** What a kind of page does with a key. */
export interface Listener {
  page: "list" | "finding";
  press: (stroke: Keystroke) => void;
}

export interface TypeAhead {
  /** Holds keys until all that `work` changes is on the screen. */
  hold: (work: () => unknown) => void;
  /** Keeps a key for later if the page is changing, and says whether it did. */
  defer: (stroke: Keystroke, isRepeat: boolean) => boolean;
  /** Returns the way to stop. */
  listen: (listener: Listener) => () => void;
}

export function useTypeAhead(): TypeAhead {
  const [changing, startTransition] = useTransition();
  const [replayed, setReplayed] = useState(0);
  const isHeld = useRef(false);
  const waiting = useRef<Keystroke[]>([]);
  const listener = useRef<Listener>(null);
  const lastPage = useRef<Listener["page"]>(null);

  const hold: TypeAhead["hold"] = useCallback((work) => {
    isHeld.current = true;
    startTransition(async () => void (await work()));
  }, []);

  useEffect(() => {
    // Transitions that start in one event end together, so this one lasts as long as the navigation.
    const wait = () => hold(() => undefined);
    window.addEventListener(NAVIGATION, wait);
    return () => window.removeEventListener(NAVIGATION, wait);
  }, [hold]);

  // One key for each render, since each acts on what the one before left.
  useEffect(() => {
    if (changing) return;
    isHeld.current = false;
    const next = waiting.current.shift();
    if (!next) return;
    listener.current?.press(next);
    setReplayed(replayed + 1);
  }, [changing, replayed]);

  return {
    hold,
    defer(stroke, isRepeat) {
      if (!isHeld.current && waiting.current.length === 0) return false;
      if (!isRepeat) waiting.current.push(stroke);
      return true;
    },
    listen(own) {
      // Stepping past the last finding leads to the list, where the same keys would review its first row.
      if (lastPage.current === "finding" && own.page === "list") waiting.current = [];
      [listener.current, lastPage.current] = [own, own.page];
      return () => void (listener.current === own && (listener.current = null));
    },
  };
}
