import type { MessageInitShape } from "@bufbuild/protobuf";
import { invalid, RequestError } from "../../../contract/errors.ts";
import { type PageLimits, parseAccount, parseLimit, required, selectOne } from "../../../contract/request.ts";
import type { LightClientService } from "../../../generated/v2/wallet/v2/light_client_pb.ts";
import type { MerklizedStateService } from "../../../generated/v2/wallet/v2/merklized_state_pb.ts";
import type { AccountProofSchema, CheckpointSchema } from "../../../generated/v2/wallet/v2/proof_pb.ts";
import type { RewardStateService } from "../../../generated/v2/wallet/v2/reward_state_pb.ts";
import type { StateSignatureService } from "../../../generated/v2/wallet/v2/state_signature_pb.ts";
import { emptyState, totalsOf } from "../../../proofs/account-state.ts";
import type { AccountProof } from "../../../proofs/account-tree.ts";
import type { SignedCheckpoint } from "../../../proofs/checkpoint.ts";
import { packPath } from "../../../proofs/hash.ts";
import type { Proofs, Seal } from "../../../queries/proofs.ts";
import { readStatesAfter } from "../../../store/seal/states.ts";
import type { Implementation } from "../endpoint.ts";
import { renderEvent, renderTotals } from "./render.ts";

const AMOUNT_LIMITS = { defaultLimit: 100, maxLimit: 1000 };

export function renderCheckpoint(checkpoint: SignedCheckpoint): MessageInitShape<typeof CheckpointSchema> {
  return { ...checkpoint, height: BigInt(checkpoint.height) };
}

export function renderProof(
  account: string,
  { state, path, other }: AccountProof,
): MessageInitShape<typeof AccountProofSchema> {
  return {
    account,
    state: state && { eventCount: state.count, head: state.head, rewards: state.rewards.map(String) },
    path: packPath(path),
    other,
  };
}

async function prove(seal: Seal, account: string, checkpoint: SignedCheckpoint) {
  const [proof] = (await seal.proveAccounts([account], checkpoint)) as [AccountProof];
  return { state: proof.state, checkpoint: renderCheckpoint(checkpoint), proof: renderProof(account, proof) };
}

export function merklizedStateService(proofs: Proofs): Implementation<typeof MerklizedStateService> {
  return {
    getSealedHeight: (_, signal) => proofs.read(signal, async ({ kept }) => ({ height: BigInt(kept[0]?.height ?? 0) })),
    getSegmentPath: ({ height, root, ...request }, signal) =>
      proofs.read(signal, async (seal) => {
        selectOne({ height, root });
        const segment = required("segment", request.segment);
        const at = height ?? seal.withRoot("segmentsRoot", root as string).height;
        const [size, tree] = [seal.segmentsAt("height", at), await seal.segmentTree()];
        if (segment >= size) throw new RequestError("not-found", `the tree at block ${at} has ${size} segments`);
        return {
          height: BigInt(at),
          segmentsRoot: tree.root(size),
          digest: tree.digests[segment],
          path: packPath(tree.inclusion(segment, size)),
        };
      }),
    getAccountPath: ({ account, height, root }, signal) =>
      proofs.read(signal, (seal) => {
        selectOne({ height, root });
        return prove(
          seal,
          parseAccount(account),
          root === undefined ? seal.checkpoint(height) : seal.withRoot("accountsRoot", root),
        );
      }),
  };
}

export function rewardStateService(proofs: Proofs): Implementation<typeof RewardStateService> {
  return {
    getAccountRewards: ({ account, height }, signal) =>
      proofs.read(signal, async (seal) => {
        const proved = await prove(seal, parseAccount(account), seal.checkpoint(height));
        return { ...proved, totals: renderTotals(totalsOf(proved.state ?? emptyState())) };
      }),
    getRewardAmounts: (request, signal) =>
      proofs.read(signal, async (seal) => {
        const limit = parseLimit(request.limit, AMOUNT_LIMITS);
        const [, pagedAt, after = ""] = /^(\d{1,10})_([a-z0-9.-]{1,32})$/.exec(request.cursor ?? "") ?? [];
        if (request.cursor !== undefined && (!pagedAt || (request.height ?? Number(pagedAt)) !== Number(pagedAt))) {
          throw invalid("cursor", "pass the next_cursor of an earlier page at this height, unchanged");
        }
        const { height } = seal.checkpoint(pagedAt ? Number(pagedAt) : request.height);
        const states = await readStatesAfter(seal.sql, after, height, limit + 1);
        const nextCursor = states.splice(limit).length > 0 ? `${height}_${states.at(-1)?.[0]}` : undefined;
        return {
          height: BigInt(height),
          accounts: states.map(([account, state]) => ({ account, totals: renderTotals(totalsOf(state)) })),
          nextCursor,
        };
      }),
  };
}

export function stateSignatureService(proofs: Proofs): Implementation<typeof StateSignatureService> {
  return {
    getStateSignature: ({ height }, signal) =>
      proofs.read(signal, async (seal) => renderCheckpoint(seal.checkpoint(height))),
  };
}

export function lightClientService(proofs: Proofs, limits: PageLimits): Implementation<typeof LightClientService> {
  return {
    getProvedHistory: (request, signal) =>
      proofs.read(signal, async (seal) => {
        const [account, limit] = [parseAccount(request.account), parseLimit(request.limit, limits)];
        const checkpoint = seal.checkpoint(request.height);
        const page = await seal.page(account, checkpoint, request.cursor, limit);
        return { ...page, items: page.items.map(renderEvent), ...(await prove(seal, account, checkpoint)) };
      }),
    getConsistency: ({ from, to }, signal) =>
      proofs.read(signal, async (seal) => {
        const [older, size] = [seal.segmentsAt("from", required("from", from)), seal.segmentsAt("to", to)];
        if (older > size) throw invalid("from", "it is after to");
        const tree = await seal.segmentTree();
        return { path: packPath(tree.consistency(older, size)), fromRoot: tree.root(older), toRoot: tree.root(size) };
      }),
  };
}
