"use client";

import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "./button";
import styles from "./menu.module.css";

interface MenuProps {
  /** Names the group of choices. */
  label: string;
  /** The button's content. */
  summary: ReactNode;
  variant?: "secondary" | "ghost";
  /** Links, or labels with their inputs. */
  children: ReactNode;
}

const WIDEST_PX = 300;

/** A button that opens a list of choices. Escape closes it, as does a click or the focus going elsewhere. */
export function Menu({ label, summary, variant, children }: MenuProps): ReactNode {
  const [side, setSide] = useState<"left" | "right" | null>(null);
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (!side) return;
    const closeFromOutside = ({ target }: Event) => {
      if (!root.current?.contains(target as Node)) setSide(null);
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"]) document.addEventListener(type, closeFromOutside, listening);
    return () => listening.abort();
  }, [side]);

  function toggle() {
    const { left = 0, right = 0 } = button.current?.getBoundingClientRect() ?? {};
    const roomToTheRight = window.innerWidth - left;
    setSide(side ? null : roomToTheRight >= Math.min(WIDEST_PX, right) ? "left" : "right");
  }

  function closeOnEscape({ key }: KeyboardEvent) {
    if (key !== "Escape") return;
    setSide(null);
    button.current?.focus();
  }

  return (
    <div ref={root} className={styles.menu} onKeyDown={closeOnEscape}>
      <Button ref={button} variant={variant} aria-expanded={side !== null} onClick={toggle}>
        {summary}
      </Button>
      {side && (
        <div
          className={clsx("floating options", styles.choices, side === "right" && styles.right)}
          role="group"
          aria-label={label}
        >
          {children}
        </div>
      )}
    </div>
  );
}
