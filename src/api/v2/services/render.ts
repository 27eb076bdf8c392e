import type { MessageInitShape } from "@bufbuild/protobuf";
import type { AuthorTotal, Covered, Totals, VestingTotal } from "../../../contract/answers.ts";
import type { BlockRange } from "../../../events/event.ts";
import type { OpType } from "../../../events/operations.ts";
import type {
  EventCountsSchema,
  RewardTotalSchema,
  RewardTotalsSchema,
  WalletEventSchema,
} from "../../../generated/v2/wallet/v2/common_pb.ts";
import type { IdentifiedEvent } from "../../../proofs/event-ids.ts";

export function renderEvent(event: IdentifiedEvent): MessageInitShape<typeof WalletEventSchema> {
  return {
    id: event.id,
    account: event.account,
    role: event.role,
    opType: event.op_type,
    blockNum: event.block_num,
    blockSeq: event.block_seq,
    trxId: event.trx_id ?? undefined,
    opInTrx: event.op_in_trx,
    virtualOp: event.virtual_op,
    timestamp: event.timestamp,
    amount: event.amount ?? undefined,
    symbol: event.symbol ?? undefined,
    vestingAmount: event.vesting_amount ?? undefined,
    vestingSymbol: event.vesting_symbol ?? undefined,
    counterparty: event.counterparty ?? undefined,
    memo: event.memo ?? undefined,
    author: event.author ?? undefined,
    permlink: event.permlink ?? undefined,
    requestId: event.request_id ?? undefined,
  };
}

export function renderTotals(totals: Totals): MessageInitShape<typeof RewardTotalsSchema> {
  return {
    authorReward: renderTotal(totals.author_reward),
    curationReward: renderTotal(totals.curation_reward),
    commentBenefactorReward: renderTotal(totals.comment_benefactor_reward),
    claimRewardBalance: renderTotal(totals.claim_reward_balance),
  };
}

function renderTotal(total: VestingTotal & Partial<AuthorTotal>): MessageInitShape<typeof RewardTotalSchema> {
  const { amount, symbol, vesting_amount: vestingAmount, vesting_symbol: vestingSymbol, count } = total;
  const uncreditedAmount = total.uncredited_amount ?? undefined;
  return { amount, symbol, vestingAmount, vestingSymbol, count: BigInt(count), uncreditedAmount };
}

export function renderCovered(covered: Covered): { firstBlock: number; indexedBlock: number } {
  return { firstBlock: covered.first_block, indexedBlock: covered.indexed_block };
}

export function renderWindow({ first, last }: BlockRange): { firstBlock: number; indexedBlock: number } {
  return { firstBlock: first, indexedBlock: last };
}

/** Heights are 64 bits wide in replies. */
export function renderHeight<Answer extends { height: number }>(
  answer: Answer,
): Omit<Answer, "height"> & { height: bigint } {
  return { ...answer, height: BigInt(answer.height) };
}

export function renderRange({ first, last }: BlockRange): { from: number; to: number } {
  return { from: first, to: last };
}

export function renderCounts(
  counts: readonly { type: OpType; count: number }[],
): MessageInitShape<typeof EventCountsSchema> {
  const byType: Record<string, bigint> = {};
  for (const { type, count } of counts) byType[type] = (byType[type] ?? 0n) + BigInt(count);
  return { total: Object.values(byType).reduce((total, count) => total + count, 0n), byType };
}
