"use client";

import type { KeyboardEvent, ReactNode } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { draftOf } from "./drafts";
import { useTriage } from "./triage";
import { Button } from "../ui/button";
import { Form, TextArea } from "../ui/fields";
import { Row } from "../ui/layout";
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
  const { error, busy: saving, start } = useChange(() => setText(""));
  const ready = !saving && text.trim() !== "";

  return (
    <Form className="rows" send={() => ready && start(() => save(text))}>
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
    </Form>
  );
}
