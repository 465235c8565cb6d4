"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState, useTransition } from "react";
import { TOOLS } from "@/core/schema/vocabulary";
import type { Answer } from "../call-board";
import { Button } from "../ui/button";
import { type Fields, Form, Input, Select } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Failure } from "../ui/notice";
import { LogPicker, type Logs } from "./log-picker";
import { sendLogs } from "./send-logs";

function RunFields({ slug, asksTool }: { slug: string; asksTool: boolean }): ReactNode {
  const tool = useRef<HTMLSelectElement>(null);
  useEffect(() => {
    if (asksTool) tool.current?.focus();
  }, [asksTool]);
  return (
    <Row>
      <Input
        label="Project"
        name="project"
        defaultValue={slug}
        required
        pattern="[a-z0-9][a-z0-9._\-]{0,63}"
        title="Lower-case letters, digits, '.', '_' or '-'"
      />
      <Input label="Target" name="target" placeholder="The test’s name" />
      <Select label="Tool" name="tool" ref={tool}>
        <option value="">As the log says</option>
        {TOOLS.map((tool) => (
          <option key={tool}>{tool}</option>
        ))}
      </Select>
      <Input label="Branch" name="branch" placeholder="None" />
      <Input label="Commit" name="commit" placeholder="Unknown" />
    </Row>
  );
}

/** Imports pasted and dropped logs as one upload, and goes to the page that shows what they held. */
export function ImportForm({ slug }: { slug: string }): ReactNode {
  const router = useRouter();
  const [logs, setLogs] = useState<Logs>({ text: "", files: [] });
  const [refused, setRefused] = useState<Answer<unknown>>({});
  const [sending, startTransition] = useTransition();
  const asksTool = refused.code === "tool-needed";

  function submit(fields: Fields) {
    const trimmed = Object.entries(fields).map(([name, value = ""]) => [name, value.trim()] as const);
    const { project = slug, ...options } = Object.fromEntries(trimmed);
    startTransition(async () => {
      const { value: sent, ...refusal } = await sendLogs(project, logs, options);
      setRefused(refusal);
      if (!sent) return;
      setLogs({ text: "", files: [] });
      startTransition(() => router.push(`/p/${project}/import?runs=${sent.runs.map(({ id }) => id).join(",")}`));
    });
  }

  return (
    <Form send={submit}>
      <fieldset disabled={sending}>
        <Column>
          <LogPicker logs={logs} onChange={sending ? () => undefined : setLogs} />
          <RunFields slug={slug} asksTool={asksTool && !sending} />
          <Failure title={asksTool ? "Which tool was it?" : "Nothing was imported"} error={refused.error} />
          <Row>
            <Button type="submit" variant="primary" disabled={!logs.text.trim() && logs.files.length === 0}>
              {sending ? "Importing…" : "Import"}
            </Button>
          </Row>
        </Column>
      </fieldset>
    </Form>
  );
}
