import { BLOCK_SECONDS, secondsOf } from "../events/time.ts";
import {
  type Checkpoint,
  FORMAT_VERSION,
  isSigned,
  messageOfCheckpoint,
  type SignedCheckpoint,
} from "../proofs/checkpoint.ts";
import { ProofError } from "../proofs/hash.ts";
import { failure, type WalletHistoryError } from "./errors.ts";
import type { Operator } from "./operator.ts";

const STALE_SLACK_SECONDS = 600;

export interface Trust {
  /** Ed25519 public keys in hex, as a checkpoint's `publicKey` gives them. */
  trustedKeys: readonly string[];
  /** How many of them must have signed the same checkpoint. 1 by default. */
  threshold?: number;
  /** Without it, whichever chain the trusted keys have signed. */
  chainId?: string;
}

export interface Agreement {
  checkpoint: Checkpoint;
  /** The trusted keys that signed it. */
  signers: string[];
  /** Older than two segments: the operators have stopped, or are holding newer history back. */
  stale: boolean;
  /** Operators that did not count, and why. */
  notes: string[];
}

export function checkTrust({
  trustedKeys,
  threshold = 1,
  chainId,
}: Trust): Required<Pick<Trust, "trustedKeys" | "threshold">> & Trust {
  const keys = [...new Set(trustedKeys.map((key) => key.trim().toLowerCase()))];
  if (keys.length === 0 || !keys.every((key) => /^[0-9a-f]{64}$/.test(key)))
    throw new TypeError("give at least one trusted key, each of 64 hex digits");
  if (!(Number.isInteger(threshold) && threshold >= 1 && threshold <= keys.length)) {
    throw new TypeError(`the threshold must be from 1 to the number of trusted keys, ${keys.length}`);
  }
  return { trustedKeys: keys, threshold, chainId: chainId?.trim().toLowerCase() };
}

/** The newest checkpoint that enough trusted keys have signed. If answers are only missing, the error is no ProofError. */
export async function findAgreement(operators: readonly Operator[], trust: Trust): Promise<Agreement> {
  const { trustedKeys, threshold, chainId } = checkTrust(trust);
  const notes = new Set<string>();
  const outages: WalletHistoryError[] = [];
  let refuted = false;

  async function vote(operator: Operator, height?: number): Promise<SignedCheckpoint | undefined> {
    const signed = await operator.checkpoint(height).catch((error) => {
      outages.push(error);
      return void notes.add(`${operator.name}: ${error.message}`);
    });
    const refuse = (reason: string): undefined => {
      refuted = true;
      notes.add(`${operator.name}: ${reason}`);
    };
    if (!signed) return undefined;
    if (!trustedKeys.includes(signed.publicKey)) return refuse("its key is not trusted");
    if (signed.formatVersion !== FORMAT_VERSION) return refuse("its checkpoints have another format");
    if (!isSigned(signed)) return refuse("its signature is false");
    if (chainId && signed.chainId !== chainId) return refuse("its checkpoint is of another chain");
    return height === undefined || signed.height === height
      ? signed
      : refuse("it gave another checkpoint than the one asked for");
  }

  const newest = await Promise.all(operators.map((operator) => vote(operator)));
  for (const height of [...new Set(newest.flatMap((signed) => signed?.height ?? []))].sort((a, b) => b - a)) {
    const votes = await Promise.all(
      newest.map((signed, index) =>
        signed && signed.height > height ? vote(operators[index] as Operator, height) : signed,
      ),
    );
    const camps = new Map<string, { checkpoint: Checkpoint; signers: Set<string> }>();
    for (const signed of votes) {
      if (signed?.height !== height) continue;
      const { publicKey, signature: _, ...checkpoint } = signed;
      const camp = camps.get(messageOfCheckpoint(checkpoint)) ?? { checkpoint, signers: new Set<string>() };
      camps.set(messageOfCheckpoint(checkpoint), camp);
      camp.signers.add(publicKey);
    }
    const disagreement = `trusted operators have signed different histories up to block ${height}`;
    const [winner, rival] = [...camps.values()].filter(({ signers }) => signers.size >= threshold);
    if (rival) throw new ProofError(disagreement);
    if (camps.size > 1) notes.add(disagreement);
    refuted ||= camps.size > 1;
    if (winner)
      return {
        checkpoint: winner.checkpoint,
        signers: [...winner.signers],
        stale: isStale(winner.checkpoint),
        notes: [...notes],
      };
  }
  const [outage] = outages;
  if (outage && !refuted) {
    const reason = outage.reason === "malformed" ? "unavailable" : outage.reason;
    throw failure(reason, ["too few operators gave a checkpoint", ...notes].join("; "), { cause: outage });
  }
  throw new ProofError([`no checkpoint is signed by ${threshold} of the trusted keys`, ...notes].join("; "));
}

function isStale({ time, segmentBlocks }: Checkpoint): boolean {
  return Date.now() / 1000 - secondsOf(time) > 2 * segmentBlocks * BLOCK_SECONDS + STALE_SLACK_SECONDS;
}
