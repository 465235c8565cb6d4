"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import type { RequiredCheck } from "@/core/evidence/commit";
import { Button } from "../ui/button";
import { Form, Input } from "../ui/fields";
import { Row } from "../ui/layout";
import { Failure } from "../ui/notice";
import { useChange } from "../ui/use-change";
import { nameOfCheck } from "./words";

/** From this many on, the list can be searched. */
const MANY = 12;

interface Props {
  required: RequiredCheck[];
  /** What the default branch runs. */
  usual: RequiredCheck[];
  save: (checks: RequiredCheck[]) => Promise<ActionResult>;
}

/** A check on any GPU, and on each one too where the project has several. The required come first, in view. */
function choicesOf({ required, usual }: Props): [string, RequiredCheck][] {
  const hasSeveral = new Set(usual.flatMap(({ gpu }) => gpu ?? [])).size > 1;
  const all = [...usual.map((check) => ({ ...check, gpu: null })), ...(hasSeveral ? usual : [])];
  all.sort((a, b) => nameOfCheck(a).localeCompare(nameOfCheck(b), "en"));
  return [...new Map([...required, ...all].map((check) => [nameOfCheck(check), check]))];
}

export function RequiredChecks(props: Props): ReactNode {
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [search, setSearch] = useState("");
  const { value, error, busy, start } = useChange(() => setTicks({}));
  const choices = choicesOf(props);
  const saved = new Set(props.required.map(nameOfCheck));
  const isTicked = (name: string): boolean => ticks[name] ?? saved.has(name);
  const isEdited = choices.some(([name]) => isTicked(name) !== saved.has(name));
  const checks = choices.flatMap(([name, check]) => (isTicked(name) ? check : []));

  if (choices.length === 0)
    return <p className="muted">The checks that run on the default branch will be listed here.</p>;
  return (
    <Form className="rows" send={() => isEdited && start(() => props.save(checks))}>
      {choices.length >= MANY && (
        <Input
          type="search"
          aria-label="Find a check"
          placeholder="Find a check"
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <div className="scrolling">
        {choices
          .filter(([name]) => name.toLowerCase().includes(search.trim().toLowerCase()))
          .map(([name]) => (
            <label key={name} className="with-icon">
              <input
                type="checkbox"
                checked={isTicked(name)}
                disabled={busy}
                onChange={({ target }) => setTicks({ ...ticks, [name]: target.checked })}
              />
              {name}
            </label>
          ))}
      </div>
      <Failure title="Not saved" error={error} />
      <Row>
        <Button type="submit" variant="primary" disabled={busy || !isEdited}>
          Save
        </Button>
        <span role="status" className="muted">
          {value !== undefined && !isEdited && "Saved"}
        </span>
      </Row>
    </Form>
  );
}
