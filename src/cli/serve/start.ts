import { unlessAborted } from "../../runtime/waiting.ts";
import { migrate } from "../../store/migrate.ts";
import { type Context, together } from "../context.ts";
import { openDatabase } from "../database.ts";
import { indexWith, openLiveness, requireSource } from "../ingest/indexer.ts";
import { runApi } from "./api.ts";

export async function startCommand(context: Context): Promise<void> {
  requireSource(context.settings);
  await using liveness = openLiveness(context);
  const watched = { ...context, onMigration: liveness.onMigration };
  await using database = await openDatabase(watched, ["writer", "reader"], { mayInstall: true });
  // Before the API looks at the schema. If it fails, the indexer says why and tries again.
  const migrated = migrate(database.writer, context.settings.INDEXER_DATABASE_TIMEOUT_MS, watched);
  await unlessAborted(migrated, context.signal).catch(() => {});
  if (context.signal.aborted) return;
  await together(context, [
    (part) => indexWith(liveness, part, database.writer),
    (part) => runApi(part, database.reader),
  ]);
}
