import { serveApi } from "../api/server.ts";
import { HeadWatch } from "../chain/head-watch.ts";
import { FatalError } from "../errors.ts";
import { History } from "../history/history.ts";
import { OutageLog } from "../outage.ts";
import { type DatabaseAddress, describeDatabaseError, kindOfDatabaseError } from "../store/connection.ts";
import { Reader } from "../store/reader.ts";
import { untilAborted } from "../waiting.ts";
import type { Context } from "./context.ts";
import { openDatabase } from "./database.ts";

export async function apiCommand(context: Context): Promise<void> {
  await using database = await openDatabase(context, ["reader"]);
  await runApi(context, database.reader);
}

export async function runApi(
  { settings, log, signal }: Context,
  address: DatabaseAddress,
  onListening?: (url: string) => void,
): Promise<void> {
  const outage = new OutageLog(log, "the database is working again");
  await using reader = new Reader(address, {
    maxConnections: settings.WALLET_API_DB_MAX_CONNS,
    statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
    onAnswer: () => outage.recover(),
  });
  using heads = new HeadWatch(settings.BLURT_RPC_URL ?? [], settings.BLURT_RPC_TIMEOUT_MS);
  const options = {
    defaultLimit: settings.WALLET_API_DEFAULT_LIMIT,
    maxLimit: settings.WALLET_API_MAX_LIMIT,
    maxRangeDays: settings.WALLET_API_MAX_RANGE_DAYS,
    allowPartial: settings.WALLET_API_ALLOW_PARTIAL,
  };
  const history = new History(reader, options, async (chainId) => (await heads.head(chainId))?.head);
  const onFault = (error: unknown): void =>
    outage.fail(kindOfDatabaseError(error), describeDatabaseError(error), "error");

  // A schema that is too new is final. Anything else may mend, and each request finds out for itself.
  await reader.checkSchema().catch((error) => {
    if (error instanceof FatalError) throw error;
    onFault(error);
  });
  await using api = serveApi({ host: settings.API_BIND_HOST, port: settings.API_BIND_PORT }, history, onFault);
  log.info({ url: api.url }, "API listening");
  onListening?.(api.url);
  await untilAborted(signal);
}
