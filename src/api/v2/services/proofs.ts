import type { MessageInitShape } from "@bufbuild/protobuf";
import type { CatchupService } from "../../../generated/v2/wallet/v2/catchup_pb.ts";
import type { LightClientService } from "../../../generated/v2/wallet/v2/light_client_pb.ts";
import type { MerklizedStateService } from "../../../generated/v2/wallet/v2/merklized_state_pb.ts";
import type { AccountProofSchema } from "../../../generated/v2/wallet/v2/proof_pb.ts";
import type { RewardStateService } from "../../../generated/v2/wallet/v2/reward_state_pb.ts";
import type { StateSignatureService } from "../../../generated/v2/wallet/v2/state_signature_pb.ts";
import type { SignedBooks } from "../../../proofs/books.ts";
import type { SignedCheckpoint } from "../../../proofs/checkpoint.ts";
import { packPath } from "../../../proofs/hash.ts";
import type { NamedProof } from "../../../queries/proofs/seal.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Implementation } from "../rpc-method.ts";
import { renderEvent, renderHeight, renderTotals } from "./render.ts";

function renderProof({ account, state, path, other }: NamedProof): MessageInitShape<typeof AccountProofSchema> {
  return {
    account,
    state: state && { eventCount: state.count, head: state.head, rewards: state.rewards.map(String) },
    path: packPath(path),
    other,
  };
}

function renderProved({ checkpoint, proof }: { checkpoint: SignedCheckpoint; proof: NamedProof }) {
  return { checkpoint: renderHeight(checkpoint), proof: renderProof(proof) };
}

function renderPath<Answer extends { path: string[] }>(answer: Answer): Omit<Answer, "path"> & { path: Uint8Array } {
  return { ...answer, path: packPath(answer.path) };
}

function renderBooks({ genesisDigest, estimatedFrom, ...books }: SignedBooks) {
  return {
    ...renderHeight(books),
    genesisDigest: genesisDigest ?? undefined,
    estimatedFrom: estimatedFrom ?? undefined,
  };
}

function renderSegments({ data, paths }: { data: Buffer; paths: string[][] }) {
  return { data, paths: paths.map(packPath) };
}

export function merklizedStateService({ proofs }: Queries): Implementation<typeof MerklizedStateService> {
  return {
    getSealedHeight: async (_, signal) => ({ height: BigInt(await proofs.sealedHeight(signal)) }),
    getSegmentPath: async (request, signal) => renderHeight(renderPath(await proofs.segmentPath(request, signal))),
    getAccountPath: (request, signal) => proofs.accountPath(request, signal).then(renderProved),
  };
}

export function rewardStateService({ proofs }: Queries): Implementation<typeof RewardStateService> {
  return {
    async getAccountRewards(request, signal) {
      const answer = await proofs.accountRewards(request, signal);
      return { ...renderProved(answer), totals: renderTotals(answer.totals) };
    },
    async getRewardAmounts(request, signal) {
      const answer = await proofs.rewardAmounts(request, signal);
      const accounts = answer.accounts.map(({ account, totals }) => ({ account, totals: renderTotals(totals) }));
      return { ...renderHeight(answer), accounts };
    },
  };
}

export function stateSignatureService({ proofs }: Queries): Implementation<typeof StateSignatureService> {
  return {
    getStateSignature: ({ height }, signal) => proofs.checkpoint(height, signal).then(renderHeight),
    getSignedBooks: ({ height }, signal) => proofs.books(height, signal).then(renderBooks),
  };
}

export function lightClientService({ proofs }: Queries): Implementation<typeof LightClientService> {
  return {
    async getProvedHistory(request, signal) {
      const page = await proofs.history(request, signal);
      return { ...page, ...renderProved(page), items: page.items.map(renderEvent) };
    },
    async getProvedBalances(request, signal) {
      const { account, books, moved, genesis } = await proofs.balances(request, signal);
      return { account, books: renderBooks(books), moved: renderPath(moved), genesis: genesis && renderPath(genesis) };
    },
    getConsistency: (request, signal) => proofs.consistency(request, signal).then(renderPath),
  };
}

export function catchupService({ proofs }: Queries): Implementation<typeof CatchupService> {
  return {
    getSegments: (request, signal) => proofs.segments(request, signal).then(renderSegments),
    getFacts: (request, signal) => proofs.facts(request, signal).then(renderSegments),
    getGenesis: async (request, signal) => proofs.genesis(request, signal),
    async getAccountStates(request, signal) {
      const answer = await proofs.accountStates(request, signal);
      return { checkpoint: renderHeight(answer.checkpoint), proofs: answer.proofs.map(renderProof) };
    },
  };
}
