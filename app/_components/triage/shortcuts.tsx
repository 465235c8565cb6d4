"use client";

import { Keyboard } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { type Review, REVIEWS } from "@/core/schema/vocabulary";
import { useMay } from "../access/role";
import { REVIEW_LOOKS } from "../labels/badges";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { useTriage } from "./triage";
import styles from "./triage.module.css";
import type { Keystroke, Listener } from "./type-ahead";

export type Shortcut = [key: string, does: string, run: (stroke: Keystroke) => unknown];

export const REVIEW_KEYS: { key: string; does: string; review: Review }[] = REVIEWS.map((review, index) => ({
  key: String(index + 1),
  does: `Mark as ${REVIEW_LOOKS[review].label.toLowerCase()}`,
  review,
}));

export const focusOn = (selector: string): void => document.querySelector<HTMLElement>(selector)?.focus();

/** All that a viewer has. */
const MOVING_KEYS = ["j", "k", "u", "/"];

const TYPED_IN = 'textarea, select, input:not([type="checkbox"], [type="radio"])';

/** Does what the browser would have done with a key that had to wait. */
function typeInto(element: Element | null, key: string): boolean {
  if (element instanceof HTMLAnchorElement && key === "Enter") element.click();
  if (!(element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement) || !element.matches(TYPED_IN))
    return false;
  const end = element.value.length;
  if (key === "Escape") element.blur();
  else if (key === "Backspace") element.setRangeText("", Math.max(0, end - 1), end, "end");
  else element.setRangeText(key === "Enter" ? "\n" : key, end, end, "end");
  element.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}

/** Listens for single keys outside text fields, and lists them under `?`. */
export function Shortcuts({ page, shortcuts: all }: Pick<Listener, "page"> & { shortcuts: Shortcut[] }): ReactNode {
  const shortcuts = useMay()("triage") ? all : all.filter(([key]) => MOVING_KEYS.includes(key));
  const [helping, setHelping] = useState(false);

  const { keys } = useTriage();
  const runOf = (pressed: string) =>
    pressed === "?" ? () => setHelping(true) : shortcuts.find(([key]) => key === pressed)?.[2];

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]"))
      return;
    const field = event.target instanceof Element && event.target.closest<HTMLElement>(TYPED_IN);
    if (field) {
      if (event.key !== "Escape") return;
      // The browser would empty a search box.
      event.preventDefault();
      return field.blur();
    }
    const stroke = { key: event.key, at: event.timeStamp };
    if (/^(.|Enter|Escape|Backspace)$/u.test(event.key) && keys.defer(stroke, event.repeat))
      return event.preventDefault();
    const run = runOf(event.key);
    if (!run) return;
    event.preventDefault();
    // A key that is held may move, but must not review one finding after another.
    if (!event.repeat || "jk".includes(event.key)) run(stroke);
  });
  const replay = useEffectEvent((stroke: Keystroke) => {
    if (!typeInto(document.activeElement, stroke.key)) runOf(stroke.key)?.(stroke);
  });
  const listen = useEffectEvent(() => keys.listen({ page, press: (stroke) => replay(stroke) }));
  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("keydown", (event) => onKey(event), listening);
    listening.signal.addEventListener("abort", listen());
    return () => listening.abort();
  }, []);

  return (
    <>
      <Button variant="ghost" className={styles.helpButton} aria-keyshortcuts="?" onClick={() => setHelping(true)}>
        <Keyboard /> Keys
      </Button>
      {helping && (
        <Dialog title="Keyboard shortcuts" closer="Close" onClose={() => setHelping(false)}>
          <dl className={styles.help}>
            {[...shortcuts, ["Esc", "Leave a text field"], ["?", "Show this help"]].map(([key, does]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
