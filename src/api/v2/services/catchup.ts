import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { invalid, RequestError } from "../../../contract/errors.ts";
import { parseAccount, parseLimit, required } from "../../../contract/request.ts";
import type { CatchupService, GetSegmentsRequest } from "../../../generated/v2/wallet/v2/catchup_pb.ts";
import type { AccountProof } from "../../../proofs/account-tree.ts";
import { packPath } from "../../../proofs/hash.ts";
import { packSegment } from "../../../proofs/segment-codec.ts";
import type { Proofs, Seal } from "../../../queries/proofs.ts";
import { readStoredBlocks } from "../../../store/read/blocks.ts";
import type { Implementation } from "../endpoint.ts";
import { renderCheckpoint, renderProof } from "./proofs.ts";

const SEGMENT_LIMITS = { defaultLimit: 50, maxLimit: 50 };
// Keeps a reply under the 4 MB that gRPC clients take by default, unless one segment is larger.
const ENOUGH_CHARACTERS = 4_000_000;
const MAX_ACCOUNTS = 100;

/** One segment at a time, so that wallets' requests get their turn in between. */
async function readSegments(seal: Seal, request: GetSegmentsRequest): Promise<{ json: string; paths: Uint8Array[] }> {
  const [from, limit] = [required("from", request.from), parseLimit(request.limit, SEGMENT_LIMITS)];
  const [size, tree] = [seal.segmentsAt("height", request.height), await seal.segmentTree()];
  if (from >= size) throw new RequestError("not-found", `there are ${size} segments`);
  const { segmentBlocks } = seal.checkpoint();
  const parts: string[] = [];
  for (
    let [segment, characters] = [from, 0];
    segment < Math.min(size, from + limit) && characters < ENOUGH_CHARACTERS;
    segment++
  ) {
    const range = { first: segment * segmentBlocks + 1, last: (segment + 1) * segmentBlocks };
    const part = JSON.stringify(packSegment(await readStoredBlocks(seal.sql, range)));
    parts.push(part);
    characters += part.length;
  }
  return { json: `[${parts.join()}]`, paths: parts.map((_, index) => packPath(tree.inclusion(from + index, size))) };
}

export function catchupService(proofs: Proofs): Implementation<typeof CatchupService> {
  let serving = false;
  return {
    async getSegments(request, signal) {
      // This costs a hundred ordinary requests, so it must never crowd them out.
      if (serving) throw new RequestError("busy", "server busy");
      serving = true;
      const { json, paths } = await proofs
        .read(signal, (seal) => readSegments(seal, request))
        .finally(() => {
          serving = false;
        });
      return { data: await promisify(gzip)(json, { level: 4 }), paths };
    },
    getAccountStates: (request, signal) =>
      proofs.read(signal, async (seal) => {
        const { length } = request.accounts;
        if (length === 0 || length > MAX_ACCOUNTS) throw invalid("accounts", `give 1 to ${MAX_ACCOUNTS} names`);
        const accounts = request.accounts.map((account) => parseAccount(account, "accounts"));
        const checkpoint = seal.checkpoint(request.height);
        const found = await seal.proveAccounts(accounts, checkpoint);
        return {
          checkpoint: renderCheckpoint(checkpoint),
          proofs: accounts.map((account, index) => renderProof(account, found[index] as AccountProof)),
        };
      }),
  };
}
