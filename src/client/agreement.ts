import { BLOCK_SECONDS, secondsOf } from "../events/time.ts";
import { type Books, messageOfBooks, whyIncomparable } from "../proofs/books.ts";
import {
  type Checkpoint,
  FORMAT_VERSION,
  isSigned,
  messageOfCheckpoint,
  type Signature,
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

export interface Agreement<Statement extends Checkpoint = Checkpoint> {
  checkpoint: Statement;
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

/** An operator or an archive. */
export type Signer = Pick<Operator, "name" | "checkpoint" | "books">;

/** One of the two things that are signed. */
interface Kind<Statement extends Checkpoint> {
  name: string;
  subject: string;
  read(signer: Signer, height?: number): Promise<Statement & Signature>;
  messageOf(statement: Statement): string;
  /** Honest operators' statements can differ where they are not comparable. The one of the higher rank is then taken. */
  areComparable(one: Statement, other: Statement): boolean;
  rankOf(statement: Statement): number;
  /** Whether every operator signs it. If not, an untrusted key's statement is no sign that the trusted keys are wrong. */
  isAlwaysSigned: boolean;
}

const CHECKPOINTS: Kind<Checkpoint> = {
  name: "checkpoint",
  subject: "histories",
  read: (signer, height) => signer.checkpoint(height),
  messageOf: messageOfCheckpoint,
  areComparable: () => true,
  rankOf: () => 0,
  isAlwaysSigned: true,
};

const BOOKS: Kind<Books> = {
  name: "statement of the books",
  subject: "books",
  read: (signer, height) => signer.books(height),
  messageOf: messageOfBooks,
  areComparable: (one, other) =>
    !whyIncomparable(one, other) || messageOfCheckpoint(one) !== messageOfCheckpoint(other),
  rankOf: ({ rulesVersion, genesisDigest }) => (genesisDigest ? 2 ** 32 : 0) + rulesVersion,
  isAlwaysSigned: false,
};

/** The newest checkpoint that enough trusted keys have signed. If answers are only missing, the error is no ProofError. */
export function findAgreement(operators: readonly Signer[], trust: Trust): Promise<Agreement> {
  return agreeOn(CHECKPOINTS, operators, trust);
}

export function findAgreedBooks(operators: readonly Signer[], trust: Trust): Promise<Agreement<Books>> {
  return agreeOn(BOOKS, operators, trust);
}

async function agreeOn<Statement extends Checkpoint>(
  kind: Kind<Statement>,
  operators: readonly Signer[],
  trust: Trust,
): Promise<Agreement<Statement>> {
  const { trustedKeys, threshold, chainId } = checkTrust(trust);
  const notes = new Set<string>();
  const outages: WalletHistoryError[] = [];
  let refuted = false;

  async function vote(operator: Signer, height?: number): Promise<(Statement & Signature) | undefined> {
    const signed = await kind.read(operator, height).catch((error) => {
      if (error instanceof ProofError) refuted = true;
      else outages.push(error);
      return void notes.add(`${operator.name}: ${error.message}`);
    });
    const refuse = (reason: string, refutes = true): undefined => {
      refuted ||= refutes;
      notes.add(`${operator.name}: ${reason}`);
    };
    if (!signed) return undefined;
    if (!trustedKeys.includes(signed.publicKey)) return refuse("its key is not trusted", kind.isAlwaysSigned);
    if (signed.formatVersion !== FORMAT_VERSION) return refuse("its checkpoints have another format");
    if (!isSigned(signed, kind.messageOf(signed))) return refuse("its signature is false");
    if (chainId && signed.chainId !== chainId) return refuse("its checkpoint is of another chain");
    return height === undefined || signed.height === height
      ? signed
      : refuse("it gave another checkpoint than the one asked for");
  }

  const newest = await Promise.all(operators.map((operator) => vote(operator)));
  for (const height of [...new Set(newest.flatMap((signed) => signed?.height ?? []))].sort((a, b) => b - a)) {
    const votes = await Promise.all(
      newest.map((signed, index) =>
        signed && signed.height > height ? vote(operators[index] as Signer, height) : signed,
      ),
    );
    const camps = new Map<string, { checkpoint: Statement; signers: Set<string> }>();
    for (const signed of votes) {
      if (signed?.height !== height) continue;
      const { publicKey, signature: _, ...statement } = signed;
      const checkpoint = statement as unknown as Statement;
      const camp = camps.get(kind.messageOf(checkpoint)) ?? { checkpoint, signers: new Set<string>() };
      camps.set(kind.messageOf(checkpoint), camp);
      camp.signers.add(publicKey);
    }
    const disagreement = `trusted operators have signed different ${kind.subject} up to block ${height}`;
    const ranked = [...camps.values()].sort((a, b) => kind.rankOf(b.checkpoint) - kind.rankOf(a.checkpoint));
    const disagree = (some: typeof ranked): boolean =>
      some.some((one, index) =>
        some.slice(index + 1).some((other) => kind.areComparable(one.checkpoint, other.checkpoint)),
      );
    const strong = ranked.filter(({ signers }) => signers.size >= threshold);
    if (disagree(strong)) throw new ProofError(disagreement);
    if (disagree(ranked)) {
      notes.add(disagreement);
      refuted = true;
    } else if (camps.size > 1) {
      const words = "trusted operators differ in their release or genesis file";
      notes.add(words);
      outages.push(failure("unavailable", words));
    }
    const [winner] = strong;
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
    throw failure(reason, [`too few operators gave a ${kind.name}`, ...notes].join("; "), { cause: outage });
  }
  throw new ProofError([`no ${kind.name} is signed by ${threshold} of the trusted keys`, ...notes].join("; "));
}

function isStale({ time, segmentBlocks }: Checkpoint): boolean {
  return Date.now() / 1000 - secondsOf(time) > 2 * segmentBlocks * BLOCK_SECONDS + STALE_SLACK_SECONDS;
}
