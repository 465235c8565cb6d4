"use client";

import { type ReactNode, useState } from "react";
import type { RuleItem } from "@/app/_server/domains/suppressions/list";
import { changeRuleAction, removeRuleAction } from "./actions";
import { capitalize } from "../format";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/confirm";
import { Form, Input } from "../ui/fields";
import { FieldRow } from "../ui/layout";
import { Failure } from "../ui/notice";
import { useChange } from "../ui/use-change";

const PATTERNS = ["function", "file", "library"] as const;
type Pattern = (typeof PATTERNS)[number];

/** A rule's patterns, reason and expiry, and the way to remove it. Only what was edited is sent. */
export function RuleEditor({ slug, rule, close }: { slug: string; rule: RuleItem; close: () => void }): ReactNode {
  const [edited, setEdited] = useState<{ reason?: string } & Partial<Record<"expires" | Pattern, string | null>>>({});
  // The rule as it stood when the typing began. A second save, after a refusal, overrules the other edit.
  const [seen, setSeen] = useState<RuleItem>();
  const { error, busy, start } = useChange(close);
  const { reason, expires } = { ...rule, ...edited };

  function edit(change: typeof edited) {
    setSeen(seen ?? rule);
    setEdited({ ...edited, ...change });
  }

  function save() {
    const was = { reason: (seen ?? rule).reason, expires: (seen ?? rule).expires };
    setSeen(undefined);
    start(() => changeRuleAction(slug, rule.id, { ...edited, was }));
  }

  return (
    <Form className="rows" send={save} aria-label="Edit the rule">
      <FieldRow>
        {((rule.tsan ?? rule.record) ? [] : PATTERNS).map((name) => (
          <Input
            key={name}
            label={capitalize(name)}
            spellCheck={false}
            defaultValue={rule[name]}
            onChange={({ target }) => edit({ [name]: target.value.trim() || null })}
          />
        ))}
      </FieldRow>
      <Input
        label="Reason"
        required
        autoFocus
        value={reason}
        onChange={({ target }) => edit({ reason: target.value })}
      />
      <FieldRow>
        <Input
          label="Last day (optional)"
          type="date"
          value={expires ?? ""}
          onChange={({ target }) => edit({ expires: target.value || null })}
        />
        <Button type="submit" disabled={busy}>
          Save
        </Button>
        <ConfirmButton verb="Remove" what="the rule" action={() => removeRuleAction(slug, rule.id)} onDone={close}>
          The findings that only this rule suppresses count again.
        </ConfirmButton>
      </FieldRow>
      <Failure error={error} />
    </Form>
  );
}
