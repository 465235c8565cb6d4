"use client";

import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useState, useTransition } from "react";
import { type ActionResult, callAction } from "../action-result";
import { draftOf } from "../triage/drafts";
import { useTriage } from "../triage/triage";
import { Button } from "../ui/button";
import { TextArea } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Notice } from "../ui/notice";

export function submitOnControlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

interface Props {
  /** The finding's, and then those of the findings merged into it. */
  ids: [string, ...string[]];
  save: (text: string) => Promise<ActionResult>;
}

export function CommentForm({ ids, save }: Props): ReactNode {
  const { value: text = "", set } = draftOf(useTriage().drafts, ids, "comment");
  const setText = (next: string) => set(() => next);
  const [error, setError] = useState<string>();
  const [saving, startTransition] = useTransition();
  const ready = !saving && text.trim() !== "";

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!ready) return;
    startTransition(async () => {
      const result = await callAction(() => save(text));
      setError(result.error);
      if (!result.error) setText("");
    });
  }

  return (
    <form onSubmit={submit}>
      <Column tight>
        <TextArea
          aria-label="Comment"
          aria-keyshortcuts="c"
          placeholder="What did you find out?"
          rows={3}
          value={text}
          readOnly={saving}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={submitOnControlEnter}
        />
        {error && (
          <Notice tone="danger" title="The comment was not saved">
            {error}
          </Notice>
        )}
        <Row>
          <Button type="submit" disabled={!ready}>
            Add comment
          </Button>
        </Row>
      </Column>
    </form>
  );
}
