// The thread that the embedded database runs on: PGlite blocks its thread for as long as a query takes.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openPglite } from "./open-pglite";

/** A port is a new connection, which speaks PostgreSQL's wire protocol and replaces the one before it. */
export type WorkerRequest = MessagePort | "close";
export type WorkerNews = "ready" | { failure: string };

const tell = (news: WorkerNews): void => parentPort?.postMessage(news);

/** PGlite carries on after PostgreSQL gives up, as on a full disk. Only a restart, which replays the log, is safe. */
function stopIfFatal(line: string): void {
  const failure = /\b(?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
  if (failure === undefined) return;
  tell({ failure });
  process.exit(1);
}

const pglite = await openPglite(workerData as string, stopIfFatal);
let connection: MessagePort | undefined;

async function accept(port: MessagePort): Promise<void> {
  connection?.close();
  connection = port;
  // All connections share one session, so end what a dropped one left open.
  await pglite.exec("ROLLBACK");
  port.on("message", (request: Uint8Array) => {
    const chunks: Uint8Array[] = [];
    // The stream variant runs to its end before it returns, and alone leaves the answer unparsed.
    void pglite.execProtocolRawStream(request, { syncToFs: false, onRawData: (chunk) => chunks.push(chunk.slice()) });
    port.postMessage(Buffer.concat(chunks));
  });
}

parentPort?.on("message", (request: WorkerRequest) => {
  void (request === "close" ? pglite.close().then(() => process.exit(0)) : accept(request));
});
tell("ready");
