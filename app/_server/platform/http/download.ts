import { ReadableStream, TextEncoderStream } from "node:stream/web";

/** A file to save, sent as it is made. A failure on the way breaks the connection, so no client takes a part for the whole. */
export function download(chunks: AsyncGenerator<string> | string, name: string, type: string): Response {
  const headers = {
    "content-type": `${type}; charset=utf-8`,
    "content-disposition": `attachment; filename="${name}"`,
    "x-content-type-options": "nosniff",
  };
  if (typeof chunks === "string") return new Response(chunks, { headers });
  return new Response(ReadableStream.from(chunks).pipeThrough(new TextEncoderStream()) as BodyInit, { headers });
}
