"use client";

import { BellOff, CalendarX, CircleDashed } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RuleItem } from "@/app/_server/domains/suppressions/list";
import { KINDS } from "@/core/schema/kinds";
import { frameFieldsOf, summaryOfRecord } from "@/core/schema/rule-scope";
import { useMay } from "../access/role";
import { formatNumber, plural } from "../format";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Disclosure } from "../ui/disclosure";
import { Link } from "../ui/link";
import { Table, type TableColumn } from "../ui/table";
import { RuleEditor } from "./rule-editor";
import styles from "./suppressions.module.css";
import { Notice } from "../ui/notice";

const STATES = {
  active: { tone: "accent", icon: BellOff, children: "Active" },
  unused: { tone: "warning", icon: CircleDashed, children: "Unused" },
  expired: { tone: "danger", icon: CalendarX, children: "Expired" },
} as const;

function Conditions({ rule }: { rule: RuleItem }): ReactNode {
  const { tsan, record } = rule;
  if (tsan !== undefined || record !== undefined) {
    return (
      <>
        <div className={styles.conditions}>
          <strong>{record ? "compute-sanitizer" : "ThreadSanitizer"}</strong>
          <code>{record ? summaryOfRecord(record) : tsan}</code>
        </div>
        {record && (
          <Disclosure summary="The whole record">
            <pre className={styles.record}>{record}</pre>
          </Disclosure>
        )}
      </>
    );
  }
  const fields = [...frameFieldsOf(rule), ...(rule.code === undefined ? [] : (["code"] as const))];
  return (
    <div className={styles.conditions}>
      <strong>{rule.kind?.map((kind) => KINDS[kind].label).join(" or ") ?? "Any kind"}</strong>
      {fields.map((field) => (
        <span key={field}>
          <span className="muted">{field}</span> <code>{rule[field]}</code>
        </span>
      ))}
    </div>
  );
}

export function RulesTable({ slug, rules }: { slug: string; rules: RuleItem[] }): ReactNode {
  const [editing, setEditing] = useState<string[]>([]);
  const may = useMay();
  const close = (id: string) => setEditing((now) => now.filter((each) => each !== id));
  const columns: TableColumn<RuleItem>[] = [
    {
      header: "Rule",
      cell: (rule) => (
        <>
          <Conditions rule={rule} />
          {rule.stillCounting > 0 && (
            <Notice tone="warning">
              It fits only a part of {plural(rule.stillCounting, "merged finding")}, which is not suppressed. Widen it,
              or add a rule for the rest.
            </Notice>
          )}
          {editing.includes(rule.id) ? (
            <RuleEditor slug={slug} rule={rule} close={() => close(rule.id)} />
          ) : (
            <span className="clamp muted">
              {rule.reason} {rule.createdBy && `(${rule.createdBy})`}
            </span>
          )}
        </>
      ),
    },
    { header: "State", width: "xs", cell: ({ state }) => <Badge {...STATES[state]} quiet /> },
    { header: "Last day", width: "sm", hideAt: "narrow", when: (rule) => rule.expires, cell: (rule) => rule.expires },
    {
      header: "Findings",
      width: "xs",
      numeric: true,
      hideAt: "narrow",
      cell: ({ id, findings }) =>
        findings > 0 ? <Link href={`/p/${slug}/findings?rule=${id}`}>{formatNumber(findings)}</Link> : 0,
    },
    {
      header: "Change",
      when: () => may("triage"),
      width: "xs",
      numeric: true,
      cell: ({ id, source }) =>
        source === "file" ? (
          <span className="muted">Repository</span>
        ) : (
          <Button
            aria-expanded={editing.includes(id)}
            onClick={() => (editing.includes(id) ? close(id) : setEditing([...editing, id]))}
          >
            {editing.includes(id) ? "Cancel" : "Edit"}
          </Button>
        ),
    },
  ];
  return <Table label="Rules" columns={columns} items={rules} />;
}
