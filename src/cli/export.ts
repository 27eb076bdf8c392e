import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { historyOptions } from "../config/limits.ts";
import { FatalError, messageOf } from "../errors.ts";
import { CSV_HEADER, csvRows } from "../history/csv.ts";
import { RequestError } from "../history/errors.ts";
import { History } from "../history/history.ts";
import type { Ledger } from "../history/ledger.ts";
import { type HistoryRequest, splitList } from "../history/request.ts";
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
  const ledger = await history.openLedger({ ...request, op_types: splitList([opTypes]) }, signal).catch(explain);
  // The file gets its name only once it is whole.
  const draft = output && `${output}.${process.pid}.partial`;
  try {
    await pipeline(chunksOf(ledger, signal), draft ? createWriteStream(draft) : process.stdout, {
      end: Boolean(draft),
    });
    if (draft) await rename(draft, output);
  } catch (error) {
    if (draft) await rm(draft, { force: true });
    throw new FatalError(`the export is not complete: ${messageOf(error)}`);
  }
  await new Promise((resolve) => process.stdout.write("", resolve));
  log.info({ first_block: ledger.window.first, indexed_block: ledger.window.last }, "export complete");
}

async function* chunksOf(ledger: Ledger, signal: AbortSignal): AsyncGenerator<string> {
  for (let header = CSV_HEADER; !ledger.done; header = "") {
    signal.throwIfAborted();
    yield header + csvRows(await ledger.read(signal).catch(explain), ledger.done);
  }
}

function explain(error: unknown): never {
  if (!(error instanceof RequestError)) asFatal(error);
  if (error.reason !== "incomplete") throw new FatalError(error.message);
  const inFlags = error.message.replace(/"(from|to)"/, "--$1");
  throw new FatalError(`${inFlags}. WALLET_API_ALLOW_PARTIAL=true exports the part that is stored`);
}
