"use client";

import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import type { ActionResult } from "../action-result";
import { draftOf } from "../triage/drafts";
import { useTriage } from "../triage/triage";
import { Button } from "../ui/button";
import { TextArea } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Failure } from "../ui/notice";
import { useChange } from "../ui/use-change";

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
  const { error, busy: saving, start } = useChange();
  const ready = !saving && text.trim() !== "";

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (ready)
      start(
        () => save(text),
        () => setText(""),
      );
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
        <Failure title="The comment was not saved" error={error} />
        <Row>
          <Button type="submit" disabled={!ready}>
            Add comment
          </Button>
        </Row>
      </Column>
    </form>
  );
}
