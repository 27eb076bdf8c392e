// A page is an account's sums before it, and then its entries. Each entry's block, time and rate are
// differences from the entry before, and from 0 for the first.
import type { Changes } from "../../ledger/balances.ts";
import { ENTRY_KINDS, type Entry, type EntryKind, KIND_IDS, type Moment } from "../../ledger/entry.ts";
import { addToSums, noSums, type Sums } from "../../ledger/sums.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";
import { keysOfEntries, UNKEYED_PAGES } from "./keys.ts";
import { readChanges, readSums, writeChanges, writeSums } from "./packing.ts";

export const PAGE_ENTRIES = 32;
// The bits of an entry's second number. Its place is in those above.
const HAS = { counterparty: 1, trxId: 2, sameTrxId: 4, memo: 8, unlisted: 16, guess: 32 };
const FLAGS = 64;
const TRX_ID_BYTES = 20;
const KIND_OF_ID: EntryKind[] = [];
for (const kind of ENTRY_KINDS) KIND_OF_ID[KIND_IDS[kind]] = kind;
const KIND_BITS = KIND_OF_ID.map((_, id) => 2 ** id);

export interface PackedPage {
  page: number;
  firstBlock: number;
  entries: Buffer;
}

export interface FullPage extends PackedPage {
  account: string;
  kinds: number;
}

export interface StoredEntry extends Omit<Entry, "account">, Moment {
  /** Counts the account's entries from 0. */
  index: number;
  /** The day's witness pay or treasury funding so far, which a later entry lists. */
  unlisted: Changes | undefined;
}

const START: Moment = { number: 0, time: 0, rate: 0n };

function hasKind(bits: number, id: number): boolean {
  return Math.floor(bits / (KIND_BITS[id] as number)) % 2 === 1;
}

/** The end of one account's entries, where the next is written. */
export class OpenPage {
  count = 0;
  sums = noSums();
  private writer: VarintWriter | undefined;
  private firstBlock = 0;
  private kinds = 0;
  /** The same bits, for all entries whose pages have keys. */
  private keyed = 0;
  private last = START;
  /** Of the entry before. A fee and its operation share it. */
  private trxId: string | null = null;

  get lastBlock(): number {
    return this.last.number;
  }

  get keyedKinds(): EntryKind[] {
    return ENTRY_KINDS.filter((kind) => hasKind(this.keyed, KIND_IDS[kind]));
  }

  /** Undefined while the last page is full, or there is none. */
  get packed(): PackedPage | undefined {
    const page = Math.floor(this.count / PAGE_ENTRIES);
    return this.writer && { page, firstBlock: this.firstBlock, entries: this.writer.bytes };
  }

  /** Returns the page once this entry has filled it. */
  add(entry: Entry, moment: Moment, unlisted: Changes | undefined): FullPage | undefined {
    if (!this.writer) {
      this.writer = new VarintWriter();
      writeSums(this.writer, this.sums);
      [this.firstBlock, this.kinds, this.last] = [moment.number, 0, START];
    }
    const { writer, last } = this;
    const { kind, counterparty, trxId, memo, changes } = entry;
    const code = KIND_IDS[kind];
    const trxFlag =
      trxId === null ? 0 : trxId === this.trxId && last.number === moment.number ? HAS.sameTrxId : HAS.trxId;
    this.trxId = trxId;
    const flags =
      (counterparty === null ? 0 : HAS.counterparty) |
      trxFlag |
      (memo === null ? 0 : HAS.memo) |
      (unlisted ? HAS.unlisted : 0) |
      (entry.guessed ? HAS.guess : 0);
    writer.unsigned(code);
    writer.unsigned(entry.place * FLAGS + flags);
    writer.unsigned(moment.number - last.number);
    writer.signed(moment.time - last.time);
    writer.difference(moment.rate, last.rate);
    writeChanges(writer, changes);
    if (counterparty !== null) writer.text(counterparty);
    if (trxFlag === HAS.trxId) writer.hex(trxId as string, TRX_ID_BYTES);
    if (memo !== null) writer.text(memo);
    if (unlisted) writeChanges(writer, unlisted);

    addToSums(this.sums, entry, moment.rate);
    if (!hasKind(this.kinds, code)) {
      this.kinds += KIND_BITS[code] as number;
      if (this.count >= UNKEYED_PAGES * PAGE_ENTRIES && !hasKind(this.keyed, code))
        this.keyed += KIND_BITS[code] as number;
    }
    this.last = moment;
    if (++this.count % PAGE_ENTRIES !== 0) return undefined;
    this.writer = undefined;
    const page = this.count / PAGE_ENTRIES - 1;
    return { account: entry.account, page, firstBlock: this.firstBlock, kinds: this.kinds, entries: writer.bytes };
  }

  /** It must come last in what is written. */
  save(writer: VarintWriter): void {
    for (const value of [this.count, this.firstBlock, this.kinds, this.keyed, this.last.number]) writer.unsigned(value);
    writer.signed(this.last.time);
    writer.big(this.last.rate);
    writeSums(writer, this.sums);
    if (this.writer) writer.append(this.writer.bytes);
  }

  restore(reader: VarintReader): void {
    [this.count, this.firstBlock, this.kinds] = [reader.unsigned(), reader.unsigned(), reader.unsigned()];
    this.keyed = reader.unsigned();
    this.last = { number: reader.unsigned(), time: reader.signed(), rate: reader.big() };
    this.sums = readSums(reader);
    if (!reader.done) this.writer = new VarintWriter(reader.rest());
  }
}

/** `sums` are those before the first entry. */
export function unpackPage({ page, entries: bytes }: PackedPage): { sums: Sums; entries: StoredEntry[] } {
  const reader = new VarintReader(bytes);
  const sums = readSums(reader);
  const entries: StoredEntry[] = [];
  while (!reader.done) {
    const before = entries.at(-1);
    const last = before ?? START;
    const kind = KIND_OF_ID[reader.unsigned()] as EntryKind;
    const placed = reader.unsigned();
    const has = placed % FLAGS;
    entries.push({
      index: page * PAGE_ENTRIES + entries.length,
      kind,
      place: (placed - has) / FLAGS,
      guessed: (has & HAS.guess) > 0,
      number: last.number + reader.unsigned(),
      time: last.time + reader.signed(),
      rate: last.rate + reader.big(),
      changes: readChanges(reader),
      counterparty: has & HAS.counterparty ? reader.text() : null,
      trxId: has & HAS.trxId ? reader.hex(TRX_ID_BYTES) : has & HAS.sameTrxId ? (before?.trxId as string) : null,
      memo: has & HAS.memo ? reader.text() : null,
      unlisted: has & HAS.unlisted ? readChanges(reader) : undefined,
    });
  }
  return { sums, entries };
}

export function insertPages(sql: Queryable, pages: readonly FullPage[]): Statement {
  const numbers = (field: "firstBlock" | "page" | "kinds"): string => numberList(pages.map((page) => page[field]));
  return sql`
    insert into ledger_pages
    select unnest(${numbers("firstBlock")}::text::integer[]), unnest(${numbers("page")}::text::integer[]),
      unnest(${numbers("kinds")}::text::bigint[]),
      json_array_elements_text(${JSON.stringify(pages.map(({ account }) => account))}::text::json),
      decode(string_to_table(${hexList(pages.map(({ entries }) => entries))}, ','), 'hex')`;
}

/** What `searchPages` finds a page by. */
export function keysOfPage(full: FullPage): bigint[] {
  const { account, firstBlock, page } = full;
  if (page < UNKEYED_PAGES) return [];
  return keysOfEntries(account, firstBlock, unpackPage(full).entries);
}
