import type { ReactNode } from "react";

/** What was lost between two formats. It takes the focus so that the keyboard can scroll it. */
export function Notes({ notes }: { notes: string[] }): ReactNode {
  return (
    notes.length > 0 && (
      <ul className="scrolling" tabIndex={0}>
        {notes.map((note, index) => (
          <li key={index}>{note}</li>
        ))}
      </ul>
    )
  );
}
