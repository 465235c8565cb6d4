"use client";

import { type ReactNode, useState } from "react";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import type { FindingRef } from "@/app/_server/domains/review/edit";
import { LocationCell } from "../labels/cells";
import { Button } from "../ui/button";
import { Form, Input } from "../ui/fields";
import { useTriage } from "./triage";
import { REVIEW_LOOKS } from "../labels/badges";

export function MergedList({ merged }: Pick<FindingDetail, "merged">): ReactNode {
  const { unmerge } = useTriage();
  return merged.map(({ id, title, location, review, reason, assignee, trackerUrl }) => (
    <div key={id} className="with-button">
      <div>
        <span className="clamp">
          <span className="muted">#{id}</span> {title}
        </span>
        <LocationCell location={location} />
        <p className="caption">
          {[REVIEW_LOOKS[review].label, reason, assignee, trackerUrl].filter(Boolean).join(" · ")}
        </p>
      </div>
      <Button aria-label={`Unmerge #${id}`} onClick={() => void unmerge(id)}>
        Unmerge
      </Button>
    </div>
  ));
}

export function MergeForm({ finding }: { finding: FindingRef }): ReactNode {
  const { merge } = useTriage();
  const [text, setText] = useState("");
  const id = text.trim().replace(/^#|^.*\/findings\/|[?#].*$/g, "");

  async function submit() {
    if (id && (await merge(finding, [{ id }]))) setText("");
  }

  return (
    <Form className="with-button" send={submit}>
      <Input
        label="Merge a duplicate into this one"
        placeholder="Its id or link"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button type="submit" disabled={!id}>
        Merge
      </Button>
    </Form>
  );
}
