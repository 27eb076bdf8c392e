import { join } from "node:path";
import { WalletHistoryError } from "../../client/errors.ts";
import {
  HistoryChangedError,
  HistoryVerifier,
  type VerifiedAccount,
  type VerifiedBalances,
} from "../../client/verifier.ts";
import { formatDuration, secondsOf } from "../../events/time.ts";
import { BALANCES, type Field } from "../../ledger/balances.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { recallCheckpoint, rememberCheckpoint } from "./checkpoint-memory.ts";
import { peerTransport } from "./peers.ts";
import { requireTrust } from "./trust.ts";

export interface VerifyFlags {
  account: string;
  url: string[];
  acceptChange?: boolean;
}

export async function verifyCommand(
  { settings, log, signal }: Context,
  { account, url: urls, acceptChange }: VerifyFlags,
): Promise<void> {
  const trust = requireTrust(settings);
  // One memory for each set of keys: what other signers said is no measure of these.
  const name = nativeHash(JSON.stringify([trust.trustedKeys.toSorted(), trust.chainId])).slice(0, 16);
  const memory = join(settings.WALLET_DATA_DIR, "verified", `${name}.json`);
  const lastSeen = acceptChange ? undefined : await recallCheckpoint(memory);
  const verifier = new HistoryVerifier({
    ...trust,
    ...peerTransport(settings.BACKFILL_RPC_TIMEOUT_MS),
    urls,
    lastSeen,
  });
  try {
    const verified = await verifier.account(account);
    let unverified = 0;
    for await (const event of verified.events()) {
      signal.throwIfAborted();
      if (!event.verified) unverified++;
    }
    // An operator of an earlier release, or one without a ledger, signs no books.
    const balances = await verifier.balances(account).catch((error) => {
      if (error instanceof WalletHistoryError) return error;
      throw error;
    });
    console.log(report(verified, unverified, balances));
  } catch (error) {
    const advice =
      error instanceof HistoryChangedError
        ? "; if the operators explain it as a repair, run again with --accept-change"
        : "";
    throw new FatalError(`verification failed: ${messageOf(error)}${advice}`);
  }
  await rememberCheckpoint(memory, verifier.lastSeen as Checkpoint).catch((error) => {
    log.warn(`the checkpoint is not remembered, so a later change will not be noticed: ${messageOf(error)}`);
  });
}

function report(
  { account, checkpoint, signers, stale, notes, event_count, totals }: VerifiedAccount,
  unverified: number,
  balances: VerifiedBalances | WalletHistoryError,
): string {
  const age = formatDuration(Math.max(0, Date.now() / 1000 - secondsOf(checkpoint.time)));
  return [
    `Verified: all ${event_count} events of ${account} up to block ${checkpoint.height} (${checkpoint.time}), and these totals.`,
    ...Object.entries(totals).map(
      ([type, total]) =>
        `  ${type}: ${total.count}, ${"amount" in total ? `${total.amount} BLURT and ` : ""}${total.vesting_amount} VESTS`,
    ),
    `Unverified: ${unverified} later events.`,
    ...reportBalances(balances),
    `Chain: ${checkpoint.chainId}`,
    ...signers.map((key) => `Signed by: ${key}`),
    ...(stale ? [`Warning: the checkpoint is stale, ${age} old. Newer history may be held back.`] : []),
    ...[...new Set([...notes, ...(balances instanceof Error ? [] : balances.notes)])].map((note) => `Warning: ${note}`),
  ].join("\n");
}

function reportBalances(verified: VerifiedBalances | WalletHistoryError): string[] {
  if (verified instanceof Error) return [`Unverified: the balances, as ${verified.message}.`];
  const { checkpoint, balances, basis, unproved_adjustments: adjustments } = verified;
  const lines = (amounts: object): string[] =>
    Object.entries(amounts).map(([field, amount]) => `  ${field}: ${amount} ${BALANCES[field as Field].symbol}`);
  const cause = checkpoint.genesisDigest
    ? `not all rules are known from block ${checkpoint.estimatedFrom}`
    : "the signers have no genesis file, so opening balances are left out";
  const added = lines(adjustments ?? {});
  return [
    `Verified: these booked balances at block ${checkpoint.height}, which are ${basis}${basis === "exact" ? "" : `: ${cause}`}.`,
    ...lines(balances),
    ...(added.length > 0 ? ["Unverified: one operator's adjustments to them.", ...added] : []),
  ];
}
