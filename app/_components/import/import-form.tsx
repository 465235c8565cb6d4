"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, type SyntheticEvent, useState, useTransition } from "react";
import { TOOLS } from "@/core/vocabulary";
import { plural } from "../format";
import { Button } from "../ui/button";
import { Field, Input, Select } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";
import styles from "./import.module.css";
import { LogPicker, type Logs } from "./log-picker";
import { sendLog } from "./send-log";

interface Attempt {
  /** The logs that were not imported, which stay in the form. */
  left: Logs;
  errors: string[];
  runIds: string[];
}

async function importLogs({ text, files }: Logs, project: string, options: Record<string, string>): Promise<Attempt> {
  const attempt: Attempt = { left: { text: "", files: [] }, errors: [], runIds: [] };
  const send = async (log: Blob, name: string): Promise<boolean> => {
    const sent = await sendLog(project, log, { ...options, name });
    if ("error" in sent) attempt.errors.push(`${name || "The pasted log"}: ${sent.error}`);
    else attempt.runIds.push(...sent.runIds);
    return "runIds" in sent;
  };
  if (text.trim() && !(await send(new Blob([text]), ""))) attempt.left.text = text;
  for (const file of files) if (!(await send(file, file.name))) attempt.left.files.push(file);
  return attempt;
}

function fieldsOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, (value as string).trim()]));
}

function RunFields({ slug }: { slug: string }): ReactNode {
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
        <Select name="tool">
          <option value="">As the log says</option>
          {TOOLS.map((tool) => (
            <option key={tool}>{tool}</option>
          ))}
        </Select>
      </Field>
      <Field label="Branch">
        <Input name="branch" placeholder="Default branch" />
      </Field>
      <Field label="Commit">
        <Input name="commit" placeholder="Unknown" />
      </Field>
    </Row>
  );
}

/** Imports pasted and dropped logs, one run each, and goes to the page that shows what they held. */
export function ImportForm({ slug }: { slug: string }): ReactNode {
  const router = useRouter();
  const [logs, setLogs] = useState<Logs>({ text: "", files: [] });
  const [failed, setFailed] = useState<{ errors: string[]; imported: number; resultUrl: string } | null>(null);
  const [sending, startTransition] = useTransition();

  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const { project = slug, ...options } = fieldsOf(event.currentTarget);
    startTransition(async () => {
      const { left, errors, runIds } = await importLogs(logs, project, options);
      const resultUrl = `/p/${project}/import?runs=${runIds.join(",")}`;
      setLogs(left);
      setFailed(errors.length > 0 ? { errors, imported: runIds.length, resultUrl } : null);
      if (errors.length === 0) startTransition(() => router.push(resultUrl));
    });
  }

  return (
    <form onSubmit={submit}>
      <fieldset className={styles.fields} disabled={sending}>
        <Column>
          <LogPicker logs={logs} onChange={sending ? () => undefined : setLogs} />
          <RunFields slug={slug} />
          {failed && (
            <Notice tone="danger" title={`${plural(failed.errors.length, "log")} could not be imported`}>
              {failed.errors.map((error, index) => (
                <p key={index}>{error}</p>
              ))}
              {failed.imported > 0 && (
                <p>
                  <Link href={failed.resultUrl}>See the {plural(failed.imported, "run")} that did arrive</Link>.
                </p>
              )}
            </Notice>
          )}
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
