import type { Operator } from "../../client/operator.ts";
import { RequestError } from "../../contract/errors.ts";
import { compareWithPeer } from "../../ingest/audit/peer.ts";
import { Seal } from "../../queries/proofs/seal.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { asFatal, openReader } from "../database.ts";
import { operatorsAt } from "./peers.ts";

export async function auditPeerCommand(context: Context, url: string): Promise<void> {
  const [peer] = operatorsAt([url], context.settings.BACKFILL_RPC_TIMEOUT_MS) as [Operator];
  await using database = await openReader(context);
  const { kept, tree } = await database.reader
    .snapshot(async (sql) => {
      const seal = await Seal.read(sql);
      return { kept: seal.kept, tree: await seal.segmentTree() };
    }, context.signal)
    .catch((error) =>
      asFatal(
        error instanceof RequestError ? new FatalError(`${error.message} here: run seal, or the indexer`) : error,
      ),
    );
  const height = await compareWithPeer(kept, tree, peer).catch((error) => {
    throw error instanceof FatalError ? error : new FatalError(`peer ${peer.name}: ${messageOf(error)}`);
  });
  context.log.info({ height }, `the roots agree with ${peer.name}`);
}
