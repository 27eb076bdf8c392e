import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { historyOptions } from "../../config/limits.ts";
import { RequestError } from "../../contract/errors.ts";
import { splitAccounts } from "../../contract/owner.ts";
import { splitList } from "../../contract/request.ts";
import type { ExportBody, ExportRequest } from "../../exports/format.ts";
import { openExport } from "../../exports/formats.ts";
import { CSV_OF_ALL } from "../../exports/ledger-csv.ts";
import { History } from "../../queries/history/history.ts";
import { Ledger } from "../../queries/ledger/ledger.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { asFatal, openReader } from "../database.ts";

export interface ExportFlags extends Omit<ExportRequest, "op_types" | "accounts"> {
  accounts?: string;
  all?: boolean;
  opTypes?: string;
  output?: string;
}

export async function exportCommand(
  context: Context,
  { opTypes = "", output, accounts, all, ...flags }: ExportFlags,
): Promise<void> {
  const { settings, signal, log } = context;
  await using database = await openReader(context);
  const [{ reader }, options] = [database, historyOptions(settings)];
  const sources = { history: new History(reader, options, async () => undefined), ledger: new Ledger(reader, options) };
  const format = flags.format ?? (output?.toLowerCase().endsWith(".xlsx") ? "xlsx" : "ledger");
  if (all && (flags.account || format !== "ledger"))
    throw new FatalError("--all takes no account, and writes only CSV");
  const request = { ...flags, format, accounts: splitAccounts([accounts]), op_types: splitList([opTypes]) };
  const { body, window: blocks } = await (all ? CSV_OF_ALL.open : openExport)(sources, request, signal).catch(explain);
  // The file gets its name only once it is whole.
  const draft = output && `${output}.${process.pid}.partial`;
  try {
    await pipeline(chunksOf(body, signal), draft ? createWriteStream(draft) : process.stdout, {
      end: Boolean(draft),
    });
    if (draft) await rename(draft, output);
  } catch (error) {
    if (draft) await rm(draft, { force: true });
    throw new FatalError(`the export is not complete: ${messageOf(error)}`);
  }
  await new Promise((resolve) => process.stdout.write("", resolve));
  log.info({ first_block: blocks.first, indexed_block: blocks.last }, "export complete");
}

async function* chunksOf(body: ExportBody, signal: AbortSignal): AsyncGenerator<Buffer> {
  while (!body.done) {
    signal.throwIfAborted();
    yield await body.read(signal).catch(explain);
  }
}

function explain(error: unknown): never {
  if (!(error instanceof RequestError)) asFatal(error);
  if (error.reason !== "incomplete") throw new FatalError(error.message);
  const inFlags = error.message.replace(/"(from|to)"/, "--$1");
  if (inFlags.includes("format=events")) throw new FatalError(inFlags.replace("format=events", "--format events"));
  throw new FatalError(`${inFlags}. WALLET_API_ALLOW_PARTIAL=true exports the part that is stored`);
}
