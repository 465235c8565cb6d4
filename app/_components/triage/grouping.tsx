"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import type { FindingRef } from "@/app/_server/domains/review/edit";
import { splitAction } from "./actions";
import type { Part } from "@/core/identity/parts";
import { LocationCell } from "../labels/cells";
import { clip, plural } from "../format";
import { Button } from "../ui/button";
import { Form, Input, Select } from "../ui/fields";
import { Failure } from "../ui/notice";
import { useChange } from "../ui/use-change";
import { useTriage } from "./triage";

export function MergedList({ merged }: Pick<FindingDetail, "merged">): ReactNode {
  const { unmerge } = useTriage();
  return merged.map(({ id, title, location }) => (
    <div key={id} className="with-button">
      <div>
        <span className="clamp">
          <span className="muted">#{id}</span> {title}
        </span>
        <LocationCell location={location} />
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
  const id = text.trim().replace(/^#|^.*\/findings\/|\?.*$/g, "");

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

export function SplitForm({ id, parts }: { id: string; parts: (Part & { runs: number })[] }): ReactNode {
  const { slug } = useTriage();
  const router = useRouter();
  const [chosen, setChosen] = useState("");
  const { error, busy, start } = useChange<number>((made) => router.push(`/p/${slug}/findings/${made}`));
  const keyOf = ({ by, value }: Part): string => `${by} ${value}`;
  const part = parts.find((each) => keyOf(each) === chosen);

  if (parts.length === 0)
    return <p className="muted">Its reports share one target, function and line: there is nothing to split.</p>;
  return (
    <>
      <Form className="with-button" send={() => part && start(() => splitAction(slug, id, part))}>
        <Select label="Split off another bug" value={chosen} onChange={({ target }) => setChosen(target.value)}>
          <option value="">Choose its reports</option>
          {parts.map((each) => (
            <option key={keyOf(each)} value={keyOf(each)}>
              {clip(keyOf(each), 100)} ({plural(each.runs, "run")})
            </option>
          ))}
        </Select>
        <Button type="submit" disabled={!part || busy}>
          Split
        </Button>
      </Form>
      <Failure title="Nothing was split" error={error} />
    </>
  );
}
