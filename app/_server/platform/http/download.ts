/** A file to save, sent as it is made. A failure on the way breaks the connection, so no client takes a part for the whole. */
export function download(chunks: AsyncGenerator<string> | string, name: string, type: string): Response {
  const headers = {
    "content-type": `${type}; charset=utf-8`,
    "content-disposition": `attachment; filename="${name}"`,
    "x-content-type-options": "nosniff",
  };
  if (typeof chunks === "string") return new Response(chunks, { headers });
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(encoder.encode(next.value));
    },
    cancel: async () => void (await chunks.return(undefined)),
  });
  return new Response(body, { headers });
}
