"use client";

import { Undo2, X } from "lucide-react";
import { useParams } from "next/navigation";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import type { Outcome } from "@/app/_server/domains/review/changes";
import type { Edit, FindingRef } from "@/app/_server/domains/review/edit";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { editAction, mergeAction, mergeWarningAction, takeBackAction, unmergeAction } from "./actions";
import { callAction } from "../call-board";
import { plural } from "../format";
import { Button } from "../ui/button";
import { ConfirmButton, ConfirmDialog } from "../ui/confirm";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { type DraftStore, useDraftStore } from "./drafts";
import styles from "./triage.module.css";
import { type TypeAhead, useTypeAhead } from "./type-ahead";
import { describeEdit } from "./words";

/** Each change resolves to whether it was saved. Its result, and the way to undo it, show at the foot of the page. */
interface Triage {
  slug: string;
  viewer: string;
  keys: TypeAhead;
  drafts: DraftStore;
  edit: (findings: FindingRef[], edit: Edit) => Promise<boolean>;
  merge: (into: FindingRef, findings: FindingRef[]) => Promise<boolean>;
  unmerge: (id: string) => Promise<boolean>;
  undo: () => Promise<boolean>;
}

interface Message {
  text: string;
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
  account,
  children,
}: Pick<Triage, "slug" | "viewer"> & { account?: string; children: ReactNode }): ReactNode {
  const [message, setMessage] = useState<Message | null>(null);
  // By what failed. Each stays until that is done or dismissed, or the next key would hide it unread.
  const [refusals, setRefusals] = useState<Partial<Record<string, string>>>({});
  const setRefusal = (failed: string, error?: string) => setRefusals((now) => ({ ...now, [failed]: error }));
  const [question, setQuestion] = useState<{ warning: string; what: string; answer: (yes: boolean) => void }>();
  const keys = useTypeAhead();
  const drafts = useDraftStore(slug, account);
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
      setRefusal(failed, error);
      // A key that changed nothing, or was refused, leaves the last change open to undo.
      if (!undoing && !value?.actionId && undoable.current) return !error;
      undoable.current = undoing ? null : (value?.actionId ?? null);
      setMessage(error ? null : { text: done, actionId: undoable.current });
      return !error;
    });
    queue.current = saved.catch(() => false);
    return saved;
  }

  const named = (findings: FindingRef[]): string =>
    findings.length > 1 ? plural(findings.length, "finding") : `#${findings[0]?.id}`;
  const triage: Triage = {
    ...{ slug, viewer, keys, drafts },
    edit: (findings, edit) =>
      perform(`${named(findings)}: ${describeEdit(edit)}.`, `${named(findings)}: The review was not saved`, () =>
        editAction(slug, findings.map(current), edit),
      ),
    async merge(into, findings) {
      const what = `${named(findings)} into #${into.id}`;
      await queue.current;
      const { value: warning, error } = await callAction(() => mergeWarningAction(slug, into, findings));
      setRefusal("Nothing was merged", error);
      if (error) return false;
      const agreed = !warning || (await new Promise<boolean>((answer) => setQuestion({ warning, what, answer })));
      setQuestion(undefined);
      return (
        agreed &&
        perform(`Merged ${what}.`, "Nothing was merged", () => mergeAction(slug, current(into), findings.map(current)))
      );
    },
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
        <LeftDrafts slug={slug} drafts={drafts} />
        {Object.entries(refusals).map(
          ([failed, error]) =>
            error && (
              <Toast key={failed} dismiss={() => setRefusal(failed)}>
                <Failure title={failed} error={error} />
              </Toast>
            ),
        )}
        {message && (
          <Toast dismiss={dismiss}>
            <span className="clamp">{message.text}</span>
            {message.actionId && (
              <Button onClick={() => void triage.undo()}>
                <Undo2 /> Undo
              </Button>
            )}
          </Toast>
        )}
      </div>
      {question && (
        <ConfirmDialog
          verb="Merge"
          what={question.what}
          confirm={() => question.answer(true)}
          cancel={() => question.answer(false)}
        >
          {question.warning}
        </ConfirmDialog>
      )}
    </Context>
  );
}

/** Names the findings, other than the one on the screen, whose text was left unsaved. */
function LeftDrafts({ slug, drafts }: Pick<Triage, "slug" | "drafts">): ReactNode {
  const { id: shown } = useParams<{ id?: string }>();
  const ids = Object.keys(drafts.all).filter((id) => id !== shown);
  if (ids.length === 0) return null;
  function discard() {
    for (const id of ids) drafts.change(id, () => ({}));
    return Promise.resolve({});
  }
  return (
    <div className="floating">
      <p>
        Your text is not saved yet on{" "}
        {ids.map((id, index) => (
          <span key={id}>
            {index > 0 && ", "}
            <Link href={`/p/${slug}/findings/${id}`}>#{id}</Link>
          </span>
        ))}
        .
      </p>
      <ConfirmButton verb="Discard" what="the unsaved text" action={discard} />
    </div>
  );
}

function Toast({ dismiss, children }: { dismiss: () => void; children: ReactNode }): ReactNode {
  return (
    <div className="floating">
      {children}
      <Button variant="ghost" aria-label="Dismiss" onClick={dismiss}>
        <X />
      </Button>
    </div>
  );
}
