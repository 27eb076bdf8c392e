// Lowering a delegation moves nothing of the lender's, so the ledger has no entry for it, and names nobody when it
// comes back. Both are read from the lender's events.
import type { WalletEvent } from "../client/index.ts";
import type { LedgerEntry } from "../contract/ledger.ts";
import { toUnits } from "../events/amounts.ts";
import { client, inTurn } from "./indexer.ts";
import { placeOf } from "./proved-history.ts";
import type { Query } from "./search.ts";

const KINDS = ["delegate_vesting_shares", "return_vesting_delegation"] as const;
export const MOST_EVENTS = 2000;

/** An entry as it is listed. One that the page added has no balances of its own. */
export interface Row extends LedgerEntry {
  isAdded?: true;
  /** The delegation's total, in units of VESTS. */
  lent?: { before: bigint; after: bigint };
}

interface Step {
  event: WalletEvent;
  delegatee: string | null;
  lent?: Row["lent"];
}

const keyOf = (row: LedgerEntry | WalletEvent): string => `${row.account} ${placeOf(row)}`;
const newestFirst = (one: WalletEvent, other: WalletEvent): number =>
  other.block_num - one.block_num || other.block_seq - one.block_seq;

export class Delegations {
  private readonly steps: Map<string, Step>;

  /** `unlisted` are the steps that match the search and that the ledger does not list for it, newest first. */
  private constructor(
    steps: Step[],
    private unlisted: Step[],
    readonly isCut: boolean,
  ) {
    this.steps = new Map(steps.map((step) => [keyOf(step.event), step]));
  }

  static async read(query: Query, ledgerBlock: number): Promise<Delegations> {
    const { accounts, kinds, from, to } = query;
    const isWanted = !kinds || KINDS.some((kind) => kinds.includes(kind));
    const ofEach = isWanted ? await inTurn(accounts, readSteps) : [];
    const steps = ofEach.flatMap((some) => some ?? []);
    const unlisted = steps.filter((step) => isUnlisted(step, query));
    // An event's time is not always its block's, so the period is turned into blocks.
    const blockAt = async (at: string | null, otherwise: number): Promise<number> =>
      at && unlisted.length > 0 ? (await client.getBalances({ accounts, at })).block_num : otherwise;
    const [before, last] = await Promise.all([blockAt(from, 0), blockAt(to, ledgerBlock)]);
    const within = unlisted.filter(({ event }) => event.block_num > before && event.block_num <= last);
    return new Delegations(
      steps,
      within.sort((a, b) => newestFirst(a.event, b.event)),
      ofEach.includes(undefined),
    );
  }

  /** Call with each page of entries in turn. */
  async complete(entries: readonly LedgerEntry[], isLastPage: boolean): Promise<Row[]> {
    const oldest = isLastPage ? -1 : (entries.at(-1)?.block_num ?? Number.POSITIVE_INFINITY);
    const due = this.unlisted.filter(({ event }) => event.block_num > oldest);
    const rows: Row[] = [...entries];
    for (const { event } of due) {
      const isOlder = ({ block_num, block_seq }: Row): boolean =>
        block_num < event.block_num || (block_num === event.block_num && (block_seq ?? Number.NaN) < event.block_seq);
      const place = rows.findIndex(isOlder);
      rows.splice(place < 0 ? rows.length : place, 0, await rowOf(event));
    }
    this.unlisted = this.unlisted.slice(due.length);
    return rows.map((row) => {
      const step = this.steps.get(keyOf(row));
      if (step?.event.op_type !== row.kind) return row;
      return { ...row, counterparty: row.counterparty ?? step.delegatee, lent: step.lent };
    });
  }
}

function isUnlisted({ event, delegatee, lent }: Step, { counterparty, direction }: Query): boolean {
  if (counterparty && delegatee !== counterparty) return false;
  if (!lent) return Boolean(counterparty) && direction !== "out";
  return lent.after < lent.before && delegatee !== event.account && !direction;
}

/** Undefined if there are too many. What was lowered comes back in the same order. */
async function readSteps(account: string): Promise<Step[] | undefined> {
  const events: WalletEvent[] = [];
  for await (const event of client.history({ account, op_types: KINDS }))
    if (events.push(event) > MOST_EVENTS) return undefined;
  const totals = new Map<string | null, bigint>();
  const returning: { delegatee: string | null; vests: bigint }[] = [];
  return events.reverse().flatMap((event): Step[] => {
    const [delegatee, vests] = [event.counterparty, toUnits(event.vesting_amount)];
    if (event.role === "delegatee") return [];
    if (event.op_type === "return_vesting_delegation")
      return [{ event, delegatee: (returning[0]?.vests === vests && returning.shift()?.delegatee) || null }];
    const before = totals.get(delegatee) ?? 0n;
    totals.set(delegatee, vests);
    if (vests < before) returning.push({ delegatee, vests: before - vests });
    return [{ event, delegatee, lent: { before, after: vests } }];
  });
}

async function rowOf(event: WalletEvent): Promise<Row> {
  const { account, block_num, block_seq, op_type: kind, counterparty, trx_id } = event;
  const { timestamp, balances, vesting_rate, basis } = await client.getBalances({ account, block: block_num });
  const changes = kind === "return_vesting_delegation" ? { delegated_vesting_shares: `-${event.vesting_amount}` } : {};
  const origin = { id: keyOf(event), account, block_num, block_seq, timestamp, kind, counterparty, trx_id, memo: null };
  return { ...origin, effect: "announced", changes, balances, vesting_rate, basis, isAdded: true };
}
