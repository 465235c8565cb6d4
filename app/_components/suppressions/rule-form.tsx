"use client";

import { type ChangeEvent, type ReactNode, useState } from "react";
import type { RuleItem } from "@/app/_server/domains/suppressions/list";
import { addRuleAction } from "./actions";
import { KIND_NAMES, KINDS } from "@/core/schema/kinds";
import type { Selector } from "@/core/schema/rule";
import { plural } from "../format";
import { Button } from "../ui/button";
import { Form, Input, Select } from "../ui/fields";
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

export function RuleForm({ slug, suggested }: { slug: string; suggested?: Selector }): ReactNode {
  const [texts, setTexts] = useState(textsOf(suggested));
  const { value: added, error, busy, start } = useChange<RuleItem>(() => setTexts(textsOf()));
  const selector = selectorOf(texts);
  const rule = { ...selector, reason: texts.reason, expires: texts.expires || undefined };
  const bind = (name: keyof Texts) => ({
    value: texts[name],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => setTexts({ ...texts, [name]: target.value }),
  });

  return (
    <Form send={() => start(() => addRuleAction(slug, rule))}>
      <Column>
        <FieldRow>
          <Select label="Kind" {...bind("kind")}>
            <option value="">Any kind</option>
            {KIND_NAMES.map((kind) => (
              <option key={kind} value={kind}>
                {KINDS[kind].label}
              </option>
            ))}
          </Select>
          <Input label="Function" placeholder="pool::*" spellCheck={false} {...bind("function")} />
          <Input label="File" placeholder="third_party/*" spellCheck={false} {...bind("file")} />
          <Input label="Library" placeholder="libnccl, CUB" spellCheck={false} {...bind("library")} />
          {texts.kind === "api-error" && <Input label="Error number" type="number" min={0} {...bind("code")} />}
        </FieldRow>
        <RulePreview slug={slug} selector={selector} />
        <FieldRow>
          <div className={styles.wide}>
            <Input label="Reason" required placeholder="Why is it safe to ignore?" {...bind("reason")} />
          </div>
          <Input label="Last day (optional)" type="date" {...bind("expires")} />
          <Button type="submit" variant="primary" disabled={busy}>
            Add rule
          </Button>
        </FieldRow>
        <Failure title="The rule was not added" error={error} />
        {added && (
          <Notice tone="success">
            Added a rule that suppresses {plural(added.findings - added.stillCounting, "finding")}.
          </Notice>
        )}
      </Column>
    </Form>
  );
}
