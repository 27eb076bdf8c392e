import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { invalid, RequestError } from "../../contract/errors.ts";
import { type PageLimits, parseAccount, parseLimit, required, selectOne } from "../../contract/request.ts";
import { emptyState, totalsOf } from "../../proofs/account-state.ts";
import type { SignedBooks } from "../../proofs/books.ts";
import type { SignedCheckpoint } from "../../proofs/checkpoint.ts";
import type { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Reader } from "../../store/read/reader.ts";
import { bulkSnapshot } from "../chain/bulk.ts";
import { KeptBooks } from "./books.ts";
import { type NamedProof, Seal } from "./seal.ts";
import { TreeCache } from "./tree-cache.ts";

const AMOUNT_LIMITS = { defaultLimit: 100, maxLimit: 1000 };
const SEGMENT_LIMITS = { defaultLimit: 50, maxLimit: 50 };
// Keeps a reply under the 4 MB that gRPC clients take by default, unless one segment is larger.
const ENOUGH_CHARACTERS = 4_000_000;
const MAX_ACCOUNTS = 100;
// Each proof hashes a 4,096th of all accounts, and the thread serves nobody else meanwhile.
const ACCOUNTS_PER_STEP = 4;

type ProofRequest = Partial<
  Record<"account" | "root" | "cursor" | "after", string> &
    Record<"height" | "segment" | "from" | "to" | "limit", number>
>;

/** Answers about sealed history. */
export class Proofs {
  private readonly cache = new TreeCache();

  constructor(
    private readonly reader: Reader,
    private readonly limits: PageLimits,
  ) {}

  sealedHeight(signal: AbortSignal): Promise<number> {
    return this.read(signal, async ({ kept }) => kept[0]?.height ?? 0);
  }

  checkpoint(height: number | undefined, signal: AbortSignal): Promise<SignedCheckpoint> {
    return this.read(signal, async (seal) => seal.checkpoint(height));
  }

  segmentPath({ height, root, ...request }: ProofRequest, signal: AbortSignal) {
    return this.read(signal, async (seal) => {
      selectOne({ height, root });
      const segment = required("segment", request.segment);
      const at = height ?? seal.withRoot("segmentsRoot", root as string).height;
      const [size, tree] = [seal.segmentsAt("height", at), await seal.segmentTree()];
      if (segment >= size) throw new RequestError("not-found", `the tree at block ${at} has ${size} segments`);
      const path = tree.inclusion(segment, size);
      return { height: at, segmentsRoot: tree.root(size), digest: tree.digestOf(segment), path };
    });
  }

  consistency({ from, to }: ProofRequest, signal: AbortSignal) {
    return this.read(signal, async (seal) => {
      const [older, size] = [seal.segmentsAt("from", required("from", from)), seal.segmentsAt("to", to)];
      if (older > size) throw invalid("from", "it is after to");
      const tree = await seal.segmentTree();
      return { path: tree.consistency(older, size), fromRoot: tree.root(older), toRoot: tree.root(size) };
    });
  }

  accountPath({ account, height, root }: ProofRequest, signal: AbortSignal) {
    return this.read(signal, (seal) => {
      selectOne({ height, root });
      const name = parseAccount(account);
      return prove(seal, name, root === undefined ? seal.checkpoint(height) : seal.withRoot("accountsRoot", root));
    });
  }

  accountRewards({ account, height }: ProofRequest, signal: AbortSignal) {
    return this.read(signal, async (seal) => {
      const proved = await prove(seal, parseAccount(account), seal.checkpoint(height));
      return { ...proved, totals: totalsOf(proved.proof.state ?? emptyState()) };
    });
  }

  accountStates(request: { accounts: string[]; height?: number }, signal: AbortSignal) {
    return this.readInBulk(signal, async (seal) => {
      const { length } = request.accounts;
      if (length === 0 || length > MAX_ACCOUNTS) throw invalid("accounts", `give 1 to ${MAX_ACCOUNTS} names`);
      const accounts = request.accounts.map((account) => parseAccount(account, "accounts"));
      const checkpoint = seal.checkpoint(request.height);
      const proofs: NamedProof[] = [];
      for (let start = 0; start < length; start += ACCOUNTS_PER_STEP) {
        signal.throwIfAborted();
        proofs.push(...(await seal.proveAccounts(accounts.slice(start, start + ACCOUNTS_PER_STEP), checkpoint)));
      }
      return { checkpoint, proofs };
    });
  }

  rewardAmounts(request: ProofRequest, signal: AbortSignal) {
    return this.readInBulk(signal, async (seal) => {
      const limit = parseLimit(request.limit, AMOUNT_LIMITS);
      const [, pagedAt, after = ""] = /^(\d{1,10})_([a-z0-9.-]{1,32})$/.exec(request.cursor ?? "") ?? [];
      if (request.cursor !== undefined && (!pagedAt || (request.height ?? Number(pagedAt)) !== Number(pagedAt))) {
        throw invalid("cursor", "pass the next_cursor of an earlier page at this height, unchanged");
      }
      const { height } = seal.checkpoint(pagedAt ? Number(pagedAt) : request.height);
      const states = await seal.statesAfter(after, height, limit + 1);
      const nextCursor = states.splice(limit).length > 0 ? `${height}_${states.at(-1)?.[0]}` : undefined;
      return { height, accounts: states.map(([account, state]) => ({ account, totals: totalsOf(state) })), nextCursor };
    });
  }

  history(request: ProofRequest, signal: AbortSignal) {
    return this.read(signal, async (seal) => {
      const [account, limit] = [parseAccount(request.account), parseLimit(request.limit, this.limits)];
      const checkpoint = seal.checkpoint(request.height);
      const page = await seal.page(account, checkpoint, request.cursor, limit);
      return { ...page, ...(await prove(seal, account, checkpoint)) };
    });
  }

  segments(request: ProofRequest, signal: AbortSignal) {
    return this.readInBulk(signal, async (seal) => {
      required("from", request.from);
      const size = seal.segmentsAt("height", request.height);
      return readSegments(request, size, await seal.segmentTree(), (segment) => seal.packed(segment));
    });
  }

  books(height: number | undefined, signal: AbortSignal): Promise<SignedBooks> {
    return this.reader.snapshot(async (sql) => (await KeptBooks.read(sql)).at(height), signal);
  }

  balances({ account, height }: ProofRequest, signal: AbortSignal) {
    const name = parseAccount(account);
    return this.reader.snapshot(async (sql) => {
      const kept = await KeptBooks.read(sql, this.cache);
      const books = kept.at(height);
      return { account: name, books, ...(await kept.prove(name, books)) };
    }, signal);
  }

  facts(request: ProofRequest, signal: AbortSignal) {
    return this.readBooksInBulk(signal, async (kept) => {
      const { height, segmentBlocks } = kept.at();
      const size = (request.height ?? height) / segmentBlocks;
      if (!Number.isInteger(size))
        throw invalid("height", `expected a multiple of ${segmentBlocks}, the blocks in a segment`);
      if (size > height / segmentBlocks) throw new RequestError("not-found", `the newest books are at block ${height}`);
      let texts: string[] = [];
      return readSegments(request, size, await kept.factTree(), async function* (segment, end) {
        if (texts.length === 0) texts = await kept.facts(segment, end);
        yield texts.shift() as string;
      });
    });
  }

  genesis({ after = "" }: ProofRequest, signal: AbortSignal) {
    if (!/^[a-z0-9.-]{0,16}$/.test(after)) throw invalid("after", "pass the last_account of an earlier page");
    return this.readBooksInBulk(signal, async (kept) => {
      const page = await kept.genesisPage(after);
      return { data: await compress([page?.text ?? ""]), lastAccount: page?.last };
    });
  }

  private readBooksInBulk<T>(signal: AbortSignal, work: (kept: KeptBooks) => Promise<T>): Promise<T> {
    return bulkSnapshot(this.reader, async (sql) => work(await KeptBooks.read(sql, this.cache)), signal);
  }

  private readInBulk<T>(signal: AbortSignal, work: (seal: Seal) => Promise<T>): Promise<T> {
    return bulkSnapshot(this.reader, async (sql) => work(await Seal.read(sql, this.cache)), signal);
  }

  private read<T>(signal: AbortSignal, work: (seal: Seal) => Promise<T>): Promise<T> {
    return this.reader.snapshot(async (sql) => work(await Seal.read(sql, this.cache)), signal);
  }
}

async function prove(seal: Seal, account: string, checkpoint: SignedCheckpoint) {
  return { checkpoint, proof: (await seal.proveAccounts([account], checkpoint))[0] as NamedProof };
}

/** Compressed as it is read, on another thread, so that only a run of events is in memory at a time. */
async function readSegments(
  request: ProofRequest,
  size: number,
  tree: SegmentTree,
  piecesOf: (segment: number, end: number) => AsyncIterable<string>,
) {
  const [from, limit] = [required("from", request.from), parseLimit(request.limit, SEGMENT_LIMITS)];
  if (from >= size) throw new RequestError("not-found", `there are ${size} segments`);
  const paths: string[][] = [];
  async function* json(): AsyncGenerator<string> {
    const end = Math.min(size, from + limit);
    for (let segment = from, characters = 0; segment < end && characters < ENOUGH_CHARACTERS; segment++) {
      yield segment === from ? "[" : ",";
      for await (const piece of piecesOf(segment, end)) {
        characters += piece.length;
        yield piece;
      }
      paths.push(tree.inclusion(segment, size));
    }
    yield "]";
  }
  return { data: await compress(json()), paths };
}

function compress(pieces: Iterable<string> | AsyncIterable<string>): Promise<Buffer> {
  return pipeline(pieces, createGzip({ level: 4 }), buffer);
}
