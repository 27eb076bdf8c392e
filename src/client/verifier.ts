import { describeAmounts } from "../contract/amounts.ts";
import type { Totals } from "../contract/answers.ts";
import { encodeCursor } from "../contract/cursor.ts";
import type { Amounts, Basis } from "../contract/ledger.ts";
import { parseAccount } from "../contract/request.ts";
import { toUnits } from "../events/amounts.ts";
import type { WalletEvent } from "../events/event.ts";
import { OP_TYPES } from "../events/operations.ts";
import { BLOCK_SECONDS, secondsOf } from "../events/time.ts";
import { type Balances, type Changes, FIELDS, plus } from "../ledger/balances.ts";
import { type AccountState, emptyState, totalsOf } from "../proofs/account-state.ts";
import { verifyAccount } from "../proofs/account-tree.ts";
import { type BalancePath, type Books, verifyBalances } from "../proofs/books.ts";
import { type Checkpoint, messageOfCheckpoint } from "../proofs/checkpoint.ts";
import { encodeEvent, extendChain } from "../proofs/encoding.ts";
import { blockOfId, EVENT_ID, type IdentifiedEvent, identifier } from "../proofs/event-ids.ts";
import { ProofError, portableHash, requireHash, unpackPath, ZERO_HASH } from "../proofs/hash.ts";
import { isConsistent } from "../proofs/segment-tree.ts";
import { type Agreement, checkTrust, findAgreedBooks, findAgreement, type Trust } from "./agreement.ts";
import { failure, toClientError } from "./errors.ts";
import { unknownEvent } from "./event-cursor.ts";
import { type Json, Operator, toAccountProof, toBalancePath, toEvent } from "./operator.ts";
import { type Transport, transportOf } from "./rpc.ts";

const PAGE_SIZE = 200;
const CLOCK_SLACK_BLOCKS = 28_800;

export interface VerifierOptions extends Trust, Partial<Transport> {
  /** One for each operator. */
  urls: readonly string[];
  /** A checkpoint from an earlier run. One that does not extend it is refused. */
  lastSeen?: Checkpoint;
}

/** Sealed history is no longer what it was at a checkpoint seen before: repaired, or rewritten. */
export class HistoryChangedError extends ProofError {}

export interface VerifiedAccount extends Agreement {
  account: string;
  /** Up to the checkpoint, as `totals` is. */
  event_count: number;
  totals: Totals;
  /** The events up to the checkpoint, newest first. A page is checked before it is given. */
  provedPages(): AsyncGenerator<IdentifiedEvent[]>;
  /**
   * All events, newest first, or those older than the one whose id is `cursor`. Those after the checkpoint are only an
   * operator's word.
   */
  events(options?: { cursor?: string | null }): AsyncGenerator<IdentifiedEvent & { verified: boolean }>;
}

export interface VerifiedBalances extends Agreement<Books> {
  account: string;
  /** After the checkpoint's block, by the rules alone. */
  balances: Amounts;
  /** `estimated` where some rule or the genesis file was not known, so that the chain's figures may differ. */
  basis: Basis;
  /** What one operator adds to them from its checks against a node. Nothing proves it. Null if none says. */
  unproved_adjustments: Partial<Amounts> | null;
}

/** Checks what operators say against checkpoints signed by keys that the caller trusts. A lie throws a ProofError, an outage a WalletHistoryError. */
export class HistoryVerifier {
  /** Keep it, and pass it in the next time. */
  lastSeen: Checkpoint | undefined;
  private operators: Operator[];
  private readonly trust: Trust;

  constructor(options: VerifierOptions) {
    this.trust = checkTrust(options);
    this.operators = options.urls.map((url) => new Operator(url, transportOf(options)));
    this.lastSeen = options.lastSeen;
  }

  async checkpoint(): Promise<Agreement> {
    const agreement = await findAgreement(this.operators, this.trust);
    await this.remember(agreement.checkpoint);
    return agreement;
  }

  /** The booked balances at the newest checkpoint that has signed books. An account that the chain lacks holds nothing. */
  async balances(name: string): Promise<VerifiedBalances> {
    const account = parseAccount(name);
    const agreement = await findAgreedBooks(this.operators, this.trust);
    const { checkpoint: books, notes } = agreement;
    const { height } = books;
    await this.remember(books);
    const proved = await this.fromAny(async (operator) => {
      const reply = await operator.get("light-client/balances", { account, height });
      const moved = toBalancePath(reply.moved) as BalancePath;
      return verifyBalances(account, { moved, genesis: toBalancePath(reply.genesis) }, books, portableHash);
    }, notes);
    const told = await this.fromAny((operator) => operator.get("wallet/balances", { account, block: height })).catch(
      () => null,
    );
    return {
      ...agreement,
      account,
      balances: describeAmounts(proved),
      basis: books.estimatedFrom === null ? "exact" : "estimated",
      unproved_adjustments: adjustmentsIn(told?.balances, proved),
    };
  }

  private async remember(now: Checkpoint): Promise<void> {
    const seen = this.lastSeen;
    if (seen) await (seen.height <= now.height ? this.requireExtension(seen, now) : this.requireExtension(now, seen));
    if (!seen || now.height > seen.height) this.lastSeen = now;
  }

  async account(name: string): Promise<VerifiedAccount> {
    const account = parseAccount(name);
    const agreement = await this.checkpoint();
    const { checkpoint } = agreement;
    const state = await this.fromAny(async (operator) => {
      const proof = toAccountProof(
        (await operator.get("merklized-state/account-path", { account, height: checkpoint.height })).proof,
      );
      verifyAccount(account, proof, checkpoint.accountsRoot, portableHash);
      return proof.state ?? emptyState();
    }, agreement.notes);
    const provedPages = (): AsyncGenerator<IdentifiedEvent[]> => this.provedPages(account, state, agreement);
    const unverified = (): AsyncGenerator<WalletEvent> => this.eventsAfter(account, checkpoint);
    async function* all(): ReturnType<VerifiedAccount["events"]> {
      const identify = blockwiseIdentifier();
      for await (const event of unverified()) yield { ...identify(event), verified: false };
      for await (const page of provedPages()) for (const event of page) yield { ...event, verified: true };
    }
    const events: VerifiedAccount["events"] = ({ cursor } = {}) => (cursor == null ? all() : olderThan(cursor, all()));
    return { ...agreement, account, event_count: state.count, totals: totalsOf(state), provedPages, events };
  }

  /** Each page must hash up to what the one after it started from, and the chain must run back to its start. */
  private async *provedPages(
    account: string,
    state: AccountState,
    { checkpoint, notes }: Agreement,
  ): AsyncGenerator<IdentifiedEvent[]> {
    const identify = blockwiseIdentifier();
    for (let [expected, cursor] = [state.head, undefined as string | undefined]; expected !== ZERO_HASH; ) {
      const page = await this.fromAny(async (operator) => {
        const reply = await operator.get("light-client/history", {
          account,
          height: checkpoint.height,
          limit: PAGE_SIZE,
          cursor,
        });
        const [items, previous] = [listOf(reply.items).map(toEvent), requireHash(reply.previousHash)];
        const head = items.reduceRight((hash, event) => extendChain(hash, encodeEvent(event), portableHash), previous);
        if (items.length === 0 || head !== expected)
          throw new ProofError(`the events given for ${account} are not those that were signed`);
        return { items, previous };
      }, notes);
      const oldest = page.items[page.items.length - 1] as WalletEvent;
      // Made from the checked page, so that one operator's cursor cannot mislead the next.
      [expected, cursor] = [page.previous, encodeCursor(account, { block: oldest.block_num, seq: oldest.block_seq })];
      yield page.items.map(identify);
    }
  }

  /** Nothing proves these, so they are only kept in order and within blocks that can exist by now. */
  private async *eventsAfter(account: string, { height, time }: Checkpoint): AsyncGenerator<WalletEvent> {
    let before = {
      block: height + Math.ceil((Date.now() / 1000 - secondsOf(time)) / BLOCK_SECONDS) + CLOCK_SLACK_BLOCKS,
      seq: 0,
    };
    for (let more = true; more; ) {
      const events = await this.fromAny(async (operator) => {
        const cursor = encodeCursor(account, before);
        const page = await operator.get("wallet/history", {
          account,
          op_types: OP_TYPES.join(),
          limit: PAGE_SIZE,
          cursor,
        });
        const items = listOf(page.items).map(toEvent);
        let previous = before;
        for (const { block_num: block, block_seq: seq } of items) {
          if (!(block < previous.block || (block === previous.block && seq < previous.seq)))
            throw new ProofError("its pages are out of order");
          previous = { block, seq };
        }
        [before, more] = [previous, items.length > 0 && Boolean(page.nextCursor) && previous.block > height];
        return items;
      });
      yield* events.filter((event) => event.block_num > height);
    }
  }

  private async requireExtension(older: Checkpoint, newer: Checkpoint): Promise<void> {
    const changed = new HistoryChangedError(
      `the sealed history up to block ${older.height} is not what was signed before`,
    );
    if (older.chainId !== newer.chainId || older.segmentBlocks !== newer.segmentBlocks) throw changed;
    if (older.height === newer.height) {
      if (messageOfCheckpoint(older) !== messageOfCheckpoint(newer)) throw changed;
      return;
    }
    const treeOf = ({ height, segmentBlocks, segmentsRoot }: Checkpoint) => ({
      size: height / segmentBlocks,
      root: segmentsRoot,
    });
    await this.fromAny(async (operator) => {
      const { path } = await operator
        .get<{ path?: string }>("light-client/consistency", { from: older.height, to: newer.height })
        .catch((error) => {
          if (error.code !== 404) throw error;
          throw failure(
            "unavailable",
            `no operator that answers has sealed block ${newer.height}, which was seen before`,
          );
        });
      if (!isConsistent(treeOf(older), treeOf(newer), unpackPath(path), portableHash)) throw changed;
    });
  }

  /** The first answer that checks out; anyone may supply it, and one who fails is asked last from then on. If none does, a false one is reported before an outage. */
  private async fromAny<Answer>(ask: (operator: Operator) => Promise<Answer>, notes: string[] = []): Promise<Answer> {
    let worst: unknown;
    for (const operator of this.operators) {
      try {
        return await ask(operator);
      } catch (error) {
        this.operators = [...this.operators.filter((other) => other !== operator), operator];
        const note = `${operator.name}: ${(error as Error).message}`;
        if (error instanceof ProofError && !notes.includes(note)) notes.push(note);
        if (!(worst instanceof ProofError)) worst = error;
      }
    }
    throw worst;
  }
}

/** Ids come from the content, never from an operator. Only one block's twins are remembered, however long the history. */
function blockwiseIdentifier(): (event: WalletEvent) => IdentifiedEvent {
  let [block, identify] = [0, identifier()];
  return (event) => {
    if (event.block_num !== block) [block, identify] = [event.block_num, identifier()];
    return identify(event);
  };
}

/** The newer events are still read, because the chain of hashes is checked from its signed end. */
async function* olderThan<Event extends IdentifiedEvent>(
  id: string,
  events: AsyncIterable<Event>,
): AsyncGenerator<Event> {
  const block = EVENT_ID.test(id) ? blockOfId("cursor", id) : Number.POSITIVE_INFINITY;
  let found = false;
  for await (const event of events) {
    if (found) yield event;
    else if (event.block_num < block) break;
    else found = event.id === id;
  }
  if (!found) throw toClientError(unknownEvent());
}

function adjustmentsIn(json: unknown, proved: Balances): Partial<Amounts> | null {
  const told: Changes = {};
  for (const field of FIELDS) {
    const amount = (json as Json | undefined)?.[field.replace(/_(.)/g, (_, letter) => letter.toUpperCase())];
    if (typeof amount !== "string" || !/^-?\d{1,30}\.\d{3,6}$/.test(amount)) return null;
    told[field] = toUnits(amount);
  }
  return describeAmounts(plus(told, proved, -1n));
}

function listOf(items: unknown): Json[] {
  return Array.isArray(items) ? items.map((item) => item ?? {}) : [];
}
