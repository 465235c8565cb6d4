"use client";

import { Undo2, X } from "lucide-react";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import type { Outcome } from "@/app/_server/domains/review/changes";
import type { Edit, FindingRef } from "@/app/_server/domains/review/edit";
import { editAction, mergeAction, takeBackAction, unmergeAction } from "@/app/p/[slug]/findings/actions";
import { type ActionResult, callAction } from "../action-result";
import { plural } from "../format";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";
import styles from "./triage.module.css";
import { describeEdit } from "./words";

/** Each change resolves to whether it was saved. Its result, and the way to undo it, show at the foot of the page. */
interface Triage {
  slug: string;
  viewer: string;
  edit: (findings: FindingRef[], edit: Edit) => Promise<boolean>;
  merge: (into: FindingRef, findings: FindingRef[]) => Promise<boolean>;
  unmerge: (id: string) => Promise<boolean>;
  undo: () => Promise<boolean>;
}

interface Message {
  text: string;
  error?: string;
  actionId?: string | null;
}

const Context = createContext<Triage | null>(null);

export function useTriage(): Triage {
  const triage = use(Context);
  if (!triage) throw new Error("triage controls must be inside a <TriageArea>");
  return triage;
}

export function TriageArea({
  slug,
  viewer,
  children,
}: Pick<Triage, "slug" | "viewer"> & { children: ReactNode }): ReactNode {
  const [message, setMessage] = useState<Message | null>(null);
  const queue = useRef<Promise<unknown>>(null);
  const undoable = useRef<string>(null);
  // The versions that this page made. A quick second edit is sent before they show, and is no conflict.
  const ownVersions = useRef(new Set<string>());

  function current({ id, version }: FindingRef): FindingRef {
    const isOwn = version !== undefined && ownVersions.current.has(`${id} ${version + 1}`);
    return isOwn ? current({ id, version: version + 1 }) : { id, version };
  }

  function perform(done: string, failed: string, action: () => Promise<ActionResult<Outcome>>, undoing = false) {
    const saved = Promise.resolve(queue.current).then(async () => {
      const { value, error } = await callAction(action);
      for (const { id, version, changed } of value?.findings ?? []) {
        if (changed) ownVersions.current.add(`${id} ${version}`);
      }
      undoable.current = undoing ? null : (value?.actionId ?? null);
      setMessage({ text: error ? failed : done, error, actionId: undoable.current });
      return !error;
    });
    queue.current = saved.catch(() => false);
    return saved;
  }

  const named = (findings: FindingRef[]): string =>
    findings.length > 1 ? plural(findings.length, "finding") : `#${findings[0]?.id}`;
  const triage: Triage = {
    slug,
    viewer,
    edit: (findings, edit) =>
      perform(`${named(findings)}: ${describeEdit(edit)}.`, "The review was not saved", () =>
        editAction(slug, findings.map(current), edit),
      ),
    merge: (into, findings) =>
      perform(`Merged ${named(findings)} into #${into.id}.`, "Nothing was merged", () =>
        mergeAction(slug, current(into), findings.map(current)),
      ),
    unmerge: (id) =>
      perform(`#${id} is a finding of its own again.`, "Nothing was unmerged", () => unmergeAction(slug, id)),
    async undo() {
      await queue.current;
      const actionId = undoable.current;
      return actionId !== null && perform("Undone.", "Nothing was undone", () => takeBackAction(slug, actionId), true);
    },
  };

  function dismiss() {
    undoable.current = null;
    setMessage(null);
  }

  return (
    <Context value={triage}>
      {children}
      <div className={styles.toasts} aria-live="polite">
        {message && <Toast message={message} undo={triage.undo} dismiss={dismiss} />}
      </div>
    </Context>
  );
}

function Toast({ message, undo, dismiss }: { message: Message; undo: Triage["undo"]; dismiss: () => void }): ReactNode {
  return (
    <div className={styles.floating}>
      {message.error ? (
        <Notice tone="danger" title={message.text}>
          {message.error}
        </Notice>
      ) : (
        <span className="clamp">{message.text}</span>
      )}
      {message.actionId && (
        <Button onClick={() => void undo()}>
          <Undo2 /> Undo
        </Button>
      )}
      <Button variant="ghost" aria-label="Dismiss" onClick={dismiss}>
        <X />
      </Button>
    </div>
  );
}
