"use client";

import { type ChangeEvent, type ReactNode, type SyntheticEvent, useState } from "react";
import type { RuleItem } from "@/app/_server/domains/suppressions/list";
import { addRuleAction } from "@/app/p/[slug]/suppressions/actions";
import { KIND_NAMES, KINDS } from "@/core/schema/kinds";
import type { Selector } from "@/core/schema/rule";
import { plural } from "../format";
import { Button } from "../ui/button";
import { Field, Input, Select } from "../ui/fields";
import { Column, FieldRow } from "../ui/layout";
import { Failure, Notice } from "../ui/notice";
import { RulePreview } from "./rule-preview";
import styles from "./suppressions.module.css";
import { useChange } from "../ui/use-change";

function textsOf({ kind, function: name = "", file = "", library = "", code }: Selector = {}) {
  return { kind: kind?.[0] ?? "", function: name, file, library, code: `${code ?? ""}`, reason: "", expires: "" };
}

type Texts = ReturnType<typeof textsOf>;

function selectorOf({ kind, function: name, file, library, code }: Texts): object {
  return {
    kind: kind ? [kind] : undefined,
    function: name.trim() || undefined,
    file: file.trim() || undefined,
    library: library.trim() || undefined,
    code: kind === "api-error" && code ? Number(code) : undefined,
  };
}

function Added({ findings, stillCounting }: RuleItem): ReactNode {
  return (
    <Notice tone={stillCounting > 0 ? "warning" : "success"}>
      Added a rule that suppresses {plural(findings - stillCounting, "finding")}.
      {stillCounting > 0 &&
        ` It matches only a part of ${plural(stillCounting, "merged finding")}. Widen it, or add a rule for the rest.`}
    </Notice>
  );
}

export function RuleForm({ slug, suggested }: { slug: string; suggested?: Selector }): ReactNode {
  const [texts, setTexts] = useState(textsOf(suggested));
  const { value: added, error, busy, start } = useChange<RuleItem>();
  const selector = selectorOf(texts);
  const bind = (name: keyof Texts) => ({
    value: texts[name],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => setTexts({ ...texts, [name]: target.value }),
  });

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    const rule = { ...selector, reason: texts.reason, expires: texts.expires || undefined };
    start(
      () => addRuleAction(slug, rule),
      () => setTexts(textsOf()),
    );
  }

  return (
    <form onSubmit={submit}>
      <Column>
        <FieldRow>
          <Field label="Kind">
            <Select {...bind("kind")}>
              <option value="">Any kind</option>
              {KIND_NAMES.map((kind) => (
                <option key={kind} value={kind}>
                  {KINDS[kind].label}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Function">
            <Input placeholder="pool::*" spellCheck={false} {...bind("function")} />
          </Field>
          <Field label="File">
            <Input placeholder="third_party/*" spellCheck={false} {...bind("file")} />
          </Field>
          <Field label="Library">
            <Input placeholder="libnccl, CUB" spellCheck={false} {...bind("library")} />
          </Field>
          {texts.kind === "api-error" && (
            <Field label="Error number">
              <Input type="number" min={0} {...bind("code")} />
            </Field>
          )}
        </FieldRow>
        <RulePreview slug={slug} selector={selector} />
        <FieldRow>
          <div className={styles.wide}>
            <Field label="Reason">
              <Input required placeholder="Why is it safe to ignore?" {...bind("reason")} />
            </Field>
          </div>
          <Field label="Last day (optional)">
            <Input type="date" {...bind("expires")} />
          </Field>
          <Button type="submit" variant="primary" disabled={busy}>
            Add rule
          </Button>
        </FieldRow>
        <Failure title="The rule was not added" error={error} />
        {added && <Added {...added} />}
      </Column>
    </form>
  );
}
