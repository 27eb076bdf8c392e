import { requireNodeUrls } from "../config/settings.ts";
import { runApi } from "./api.ts";
import { type Context, together } from "./context.ts";
import { openDatabase } from "./database.ts";
import { runIndexer } from "./indexer.ts";

export async function startCommand(context: Context): Promise<void> {
  requireNodeUrls(context.settings);
  await using database = await openDatabase(context, ["writer", "reader"], { mayInstall: true });
  await together(context, [(part) => runIndexer(part, database.writer), (part) => runApi(part, database.reader)]);
}
