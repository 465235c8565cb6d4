import { on } from "node:events";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { logOptionsSchema, type SentLog } from "../log-upload";

const unreadable = (error: unknown): Refusal =>
  error instanceof Refusal ? error : new Refusal("invalid", `the form cannot be read: ${(error as Error).message}`);

/** The files of a multipart form, each as it arrives. */
export async function* logsOfForm(body: AsyncIterable<Uint8Array>, contentType: string): AsyncGenerator<SentLog> {
  // Most threads never see a form, and an upload waits while its thread starts.
  const { Busboy } = await import("@fastify/busboy");
  try {
    const form = new Busboy({ headers: { "content-type": contentType }, isPartAFile: () => true });
    // The form fails too, and that is the failure that is told.
    form.on("file", (_, file) => file.on("error", () => {}));
    const parts = on(form, "file", { close: ["finish"] }) as AsyncIterable<[string, Readable, string | undefined]>;
    pipeline(body, form).catch(() => {});
    for await (const [field, file, name] of parts) {
      if (field !== "log") throw new Refusal("invalid", `a form's parts are all named "log", not "${field}"`);
      yield { name: validate(logOptionsSchema.shape.name, name === "" ? undefined : name), bytes: bytesOf(file) };
      // A reader may stop before the end.
      file.resume();
    }
  } catch (error) {
    throw unreadable(error);
  }
}

async function* bytesOf(file: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* file.iterator({ destroyOnReturn: false }) as AsyncIterable<Uint8Array>;
  } catch (error) {
    throw unreadable(error);
  }
}
