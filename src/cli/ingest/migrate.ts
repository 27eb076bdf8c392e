import { migrate, SCHEMA_VERSION } from "../../store/migrate.ts";
import type { Context } from "../context.ts";
import { asFatal, openDatabase } from "../database.ts";

export async function migrateCommand(context: Context): Promise<void> {
  await using database = await openDatabase(context, ["writer"]);
  await migrate(database.writer, context.settings.INDEXER_DATABASE_TIMEOUT_MS, context).catch(asFatal);
  context.log.info({ version: SCHEMA_VERSION }, "the schema is up to date");
}
