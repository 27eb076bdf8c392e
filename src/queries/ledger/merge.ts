// Several accounts' entries as one list. Within a block they go account by account, and then the day's pay.
import { MAX_INT32, type Position } from "../../events/event.ts";
import { addChanges, plus } from "../../ledger/balances.ts";
import { firstWhere } from "../../ledger/search.ts";
import { payIn } from "../../ledger/sums.ts";
import { readTransactionBlock } from "../../store/read/blocks.ts";
import { DAILY, type Listed, type Listing, listEntries, UNEXPLAINED } from "./entries.ts";
import { type Figures, type OwnerLedger, type SummedFigures, sumOf } from "./owner.ts";

/** `holder` is the account's place among the owner's. */
export type Held = Listed & { holder?: number };
export type OwnerListing = Listing & { resume?: Position & { holder?: number } };

/** Newest first, in runs. Each entry has its own account's balances. */
export async function listOwnerEntries(owner: OwnerLedger, listing: OwnerListing): Promise<AsyncGenerator<Held[]>> {
  const search = listing.trxId ? await narrowToTransaction(owner, listing, listing.trxId) : listing;
  return owner.owned ? merge(owner, owner.owned, search) : listEntries(owner.first, search);
}

/** A transaction without a wallet event is in no index, so the period's pages are searched for it. */
async function narrowToTransaction(owner: OwnerLedger, listing: OwnerListing, id: string): Promise<OwnerListing> {
  const block = await readTransactionBlock(owner.first.sql, id, { first: 1, last: owner.first.state.height });
  if (block === undefined) return listing;
  const isAbove = (listing.resume?.block ?? MAX_INT32) > block;
  return { ...listing, lowest: block, resume: isAbove ? { block, seq: DAILY, holder: MAX_INT32 } : listing.resume };
}

async function* merge(owner: OwnerLedger, owned: ReadonlySet<string>, listing: OwnerListing): AsyncGenerator<Held[]> {
  const { period, resume, direction } = listing;
  // Read once here, and then known to all.
  await owner.marksBefore([period.from, period.to]);
  const expected = Math.ceil(listing.expected / owned.size);
  const lists = owner.ledgers.map((ledger, holder) =>
    listEntries(ledger, { ...listing, expected, resume: resume && resumeOf(holder, resume) }),
  );
  // Oldest first.
  const heads: Held[] = [];
  // What is left of each account's run, oldest first.
  const runs = lists.map((): Listed[] => []);
  async function advance(holder: number): Promise<void> {
    if (runs[holder]?.length === 0) runs[holder] = (await lists[holder]?.next())?.value?.reverse() ?? [];
    const value = runs[holder]?.pop();
    if (!value) return;
    const head = { entry: value.entry, position: value.position, holder };
    heads.splice(
      firstWhere(heads, (other) => orderOf(other) > orderOf(head)),
      0,
      head,
    );
  }
  await Promise.all(lists.map((_, holder) => advance(holder)));
  for (let head = heads.pop(); head; head = heads.pop()) {
    // What stays with the owner goes neither in nor out.
    if (!(direction && owned.has(head.entry.counterparty as string))) yield [head];
    await advance(head.holder as number);
  }
}

function orderOf({ position: { block, seq }, holder = 0 }: Held): number {
  return (2 * block + Number(seq === DAILY)) * 1024 + holder;
}

function resumeOf(holder: number, { block, seq, holder: next = 0 }: Position & { holder?: number }): Position {
  if (seq === DAILY) return { block, seq: holder <= next ? DAILY : UNEXPLAINED };
  if (holder > next) return { block: block - 1, seq: DAILY };
  return { block, seq: holder === next ? seq : UNEXPLAINED };
}

/** Gives each entry the balances of all the owner's accounts together. */
export async function addOthersBalances(owner: OwnerLedger, listed: readonly Held[]): Promise<void> {
  if (!owner.owned || listed.length === 0) return;
  const around = new Set(listed.flatMap(({ entry }) => [entry.number, entry.number - 1]));
  const blocks = [...around].filter((block) => block >= 0).sort((a, b) => a - b);
  const figures = await owner.figuresAfter(blocks);
  const places = new Map(blocks.map((block, place) => [block, place]));
  for (const { entry, position, holder = 0 } of listed) {
    const [at, before] = [places.get(entry.number) as number, places.get(entry.number - 1)];
    const parts = figures.flatMap((own, other): Figures | [] => {
      if (other === holder) return entry;
      const end = own[at] as SummedFigures;
      if (other < holder || position.seq === DAILY) return end;
      return before === undefined ? [] : beforeEntries(own[before] as SummedFigures, end, owner.ledgers[other]?.isPaid);
    });
    Object.assign(entry, sumOf(parts));
  }
}

/** A block's own pay counts from its start, as it does in the balances of an entry. */
function beforeEntries(start: SummedFigures, end: SummedFigures, isPaid = false): Figures {
  const balances = isPaid ? { ...start.balances } : start.balances;
  if (isPaid) addChanges(balances, plus(payIn(end.sums), payIn(start.sums), -1n));
  return { balances, basis: end.basis };
}
