"use client";

import clsx from "clsx";
import { FileText, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { plural } from "../format";
import { Button } from "../ui/button";
import { FileButton } from "../ui/file-button";
import styles from "./import.module.css";

export interface Logs {
  text: string;
  files: File[];
}

/** Takes files dropped anywhere on the page, since a near miss would otherwise make the browser leave it. */
function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) window.addEventListener(type, handle, listening);
    return () => listening.abort();
  }, [onDrop]);
  return dragging;
}

const sameFile = (a: File, b: File): boolean =>
  a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;

export function LogPicker({ logs, onChange }: { logs: Logs; onChange: (logs: Logs) => void }): ReactNode {
  const { text, files } = logs;
  const add = (added: File[]) =>
    onChange({ text, files: [...files, ...added.filter((file) => !files.some((other) => sameFile(file, other)))] });
  const dragging = useFileDrop(add);

  return (
    <div className={clsx(styles.picker, dragging && styles.dragging)}>
      <textarea
        aria-label="Log"
        placeholder="Paste the output of compute-sanitizer or ThreadSanitizer. Other output around it does no harm."
        rows={7}
        spellCheck={false}
        wrap={text ? "off" : "soft"}
        value={text}
        onChange={(event) => onChange({ files, text: event.target.value })}
      />
      <ul>
        {files.map((file, index) => (
          <li key={index} className="with-icon">
            <FileText />
            <span className="truncate">{file.name}</span>
            <span className={styles.size}>{plural(file.size, "byte")}</span>
            <Button
              variant="ghost"
              aria-label={`Remove ${file.name}`}
              onClick={() => onChange({ text, files: files.toSpliced(index, 1) })}
            >
              <X />
            </Button>
          </li>
        ))}
      </ul>
      <div className={`with-icon ${styles.chooser}`}>
        <FileButton multiple onChoose={add}>
          Choose files
        </FileButton>
        <span className="muted">{dragging ? "Drop to add" : "or drop them here: text or XML, plain or gzipped"}</span>
      </div>
    </div>
  );
}
