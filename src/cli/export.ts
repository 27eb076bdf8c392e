import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { historyOptions } from "../config/limits.ts";
import { RequestError } from "../contract/errors.ts";
import { type HistoryRequest, splitList } from "../contract/request.ts";
import { CSV_HEADER, csvRows } from "../queries/csv.ts";
import type { EventExport } from "../queries/event-export.ts";
import { History } from "../queries/history.ts";
import { FatalError, messageOf } from "../runtime/errors.ts";
import type { Context } from "./context.ts";
import { asFatal, openReader } from "./database.ts";

export interface ExportFlags extends Pick<HistoryRequest, "account" | "from" | "to" | "counterparty"> {
  opTypes?: string;
  output?: string;
}

export async function exportCommand(
  context: Context,
  { opTypes = "", output, ...request }: ExportFlags,
): Promise<void> {
  const { settings, signal, log } = context;
  await using database = await openReader(context);
  const history = new History(database.reader, historyOptions(settings), async () => undefined);
  const events = await history.openExport({ ...request, op_types: splitList([opTypes]) }, signal).catch(explain);
  // The file gets its name only once it is whole.
  const draft = output && `${output}.${process.pid}.partial`;
  try {
    await pipeline(chunksOf(events, signal), draft ? createWriteStream(draft) : process.stdout, {
      end: Boolean(draft),
    });
    if (draft) await rename(draft, output);
  } catch (error) {
    if (draft) await rm(draft, { force: true });
    throw new FatalError(`the export is not complete: ${messageOf(error)}`);
  }
  await new Promise((resolve) => process.stdout.write("", resolve));
  log.info({ first_block: events.window.first, indexed_block: events.window.last }, "export complete");
}

async function* chunksOf(events: EventExport, signal: AbortSignal): AsyncGenerator<string> {
  for (let header = CSV_HEADER; !events.done; header = "") {
    signal.throwIfAborted();
    yield header + csvRows(await events.read(signal).catch(explain), events.done);
  }
}

function explain(error: unknown): never {
  if (!(error instanceof RequestError)) asFatal(error);
  if (error.reason !== "incomplete") throw new FatalError(error.message);
  const inFlags = error.message.replace(/"(from|to)"/, "--$1");
  throw new FatalError(`${inFlags}. WALLET_API_ALLOW_PARTIAL=true exports the part that is stored`);
}
