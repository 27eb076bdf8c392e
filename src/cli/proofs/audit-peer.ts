import type { Operator } from "../../client/operator.ts";
import { RequestError } from "../../contract/errors.ts";
import { compareBooks, compareWithPeer } from "../../ingest/audit/peer.ts";
import { KeptBooks } from "../../queries/proofs/books.ts";
import { Seal } from "../../queries/proofs/seal.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { asFatal, openReader } from "../database.ts";
import { operatorsAt } from "./peers.ts";

export async function auditPeerCommand(context: Context, url: string): Promise<void> {
  const [peer] = operatorsAt([url], context.settings.BACKFILL_RPC_TIMEOUT_MS) as [Operator];
  await using database = await openReader(context);
  const { kept, tree, books } = await database.reader
    .snapshot(async (sql) => {
      const seal = await Seal.read(sql);
      return { kept: seal.kept, tree: await seal.segmentTree(), books: (await KeptBooks.read(sql)).kept };
    }, context.signal)
    .catch((error) =>
      asFatal(
        error instanceof RequestError ? new FatalError(`${error.message} here: run seal, or the indexer`) : error,
      ),
    );
  const blame = (error: unknown): never => {
    throw error instanceof FatalError ? error : new FatalError(`peer ${peer.name}: ${messageOf(error)}`);
  };
  const height = await compareWithPeer(kept, tree, peer).catch(blame);
  context.log.info({ height }, `the roots agree with ${peer.name}`);
  const compared = await compareBooks(books, peer).catch(blame);
  if (typeof compared === "number") context.log.info({ height: compared }, `the balances agree with ${peer.name}`);
  else context.log.warn(`the signed books were not compared: ${compared}`);
}
