"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, type SyntheticEvent, useEffect, useRef, useState, useTransition } from "react";
import { TOOLS } from "@/core/schema/vocabulary";
import { capitalize } from "../format";
import { Button } from "../ui/button";
import { Field, Input, Select } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Failure } from "../ui/notice";
import styles from "./import.module.css";
import { LogPicker, type Logs } from "./log-picker";
import { type Refused, sendLogs } from "./send-logs";

function fieldsOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, (value as string).trim()]));
}

function RunFields({ slug, asksTool }: { slug: string; asksTool: boolean }): ReactNode {
  const tool = useRef<HTMLSelectElement>(null);
  useEffect(() => {
    if (asksTool) tool.current?.focus();
  }, [asksTool]);
  return (
    <Row>
      <Field label="Project">
        <Input
          name="project"
          defaultValue={slug}
          required
          pattern="[a-z0-9][a-z0-9._\-]{0,63}"
          title="Lower-case letters, digits, '.', '_' or '-'"
        />
      </Field>
      <Field label="Target">
        <Input name="target" placeholder="The test’s name" />
      </Field>
      <Field label="Tool">
        <Select name="tool" ref={tool}>
          <option value="">As the log says</option>
          {TOOLS.map((tool) => (
            <option key={tool}>{tool}</option>
          ))}
        </Select>
      </Field>
      <Field label="Branch">
        <Input name="branch" placeholder="None" />
      </Field>
      <Field label="Commit">
        <Input name="commit" placeholder="Unknown" />
      </Field>
    </Row>
  );
}

/** Imports pasted and dropped logs as one upload, and goes to the page that shows what they held. */
export function ImportForm({ slug }: { slug: string }): ReactNode {
  const router = useRouter();
  const [logs, setLogs] = useState<Logs>({ text: "", files: [] });
  const [refused, setRefused] = useState<Refused | null>(null);
  const [sending, startTransition] = useTransition();
  const asksTool = refused?.code === "tool-needed";

  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const { project = slug, ...options } = fieldsOf(event.currentTarget);
    startTransition(async () => {
      const sent = await sendLogs(project, logs, options);
      if ("message" in sent) return setRefused(sent);
      setRefused(null);
      setLogs({ text: "", files: [] });
      startTransition(() => router.push(`/p/${project}/import?runs=${sent.runs.map(({ id }) => id).join(",")}`));
    });
  }

  return (
    <form onSubmit={submit}>
      <fieldset className={styles.fields} disabled={sending}>
        <Column>
          <LogPicker logs={logs} onChange={sending ? () => undefined : setLogs} />
          <RunFields slug={slug} asksTool={asksTool && !sending} />
          <Failure
            title={asksTool ? "Which tool was it?" : "Nothing was imported"}
            error={refused ? capitalize(refused.message) : undefined}
          />
          <Row>
            <Button type="submit" variant="primary" disabled={!logs.text.trim() && logs.files.length === 0}>
              {sending ? "Importing…" : "Import"}
            </Button>
          </Row>
        </Column>
      </fieldset>
    </form>
  );
}
