// The append-only Merkle tree of RFC 9162, over the segments' digests.
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { type Hash, ProofError } from "./hash.ts";

const HASH_BYTES = 32;

/** In one buffer: as strings, mainnet's would take several times the memory, and slow every collection of garbage. */
class HashList {
  length = 0;
  private bytes = new Uint8Array(HASH_BYTES);

  at(index: number): string {
    if (!(index >= 0 && index < this.length)) throw new RangeError("the tree is not that large");
    return bytesToHex(this.bytes.subarray(index * HASH_BYTES, (index + 1) * HASH_BYTES));
  }

  push(hash: string): number {
    if (this.length * HASH_BYTES === this.bytes.length) {
      const larger = new Uint8Array(2 * this.bytes.length);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes.set(hexToBytes(hash), this.length * HASH_BYTES);
    return ++this.length;
  }
}

/** Gives the root and the proofs of the tree as it was at any size. */
export class SegmentTree {
  private readonly digests = new HashList();
  /** Level n holds the roots of the complete subtrees of 2^n leaves. */
  private readonly levels: HashList[] = [];
  private readonly hash: Hash;

  constructor(hash: Hash) {
    this.hash = hash;
  }

  get size(): number {
    return this.digests.length;
  }

  digestOf(segment: number): string {
    return this.digests.at(segment);
  }

  allDigests(): string[] {
    return Array.from({ length: this.size }, (_, segment) => this.digestOf(segment));
  }

  append(digest: string): void {
    this.digests.push(digest);
    let node = leafHash(digest, this.hash);
    for (let height = 0; ; height++) {
      const level = this.levels[height] ?? new HashList();
      this.levels[height] = level;
      if (level.push(node) % 2 === 1) return;
      node = nodeHash(level.at(level.length - 2), node, this.hash);
    }
  }

  root(size: number): string {
    return this.subtree(0, size);
  }

  inclusion(index: number, size: number): string[] {
    const path: string[] = [];
    for (const { sibling } of descend(index, size)) path.unshift(this.subtree(...sibling));
    return path;
  }

  consistency(older: number, size: number): string[] {
    const { steps, shared } = descendToEdge(older, size);
    const path = steps.map(({ sibling }) => this.subtree(...sibling)).reverse();
    return shared[0] === 0 ? path : [this.subtree(...shared), ...path];
  }

  private subtree(start: number, end: number): string {
    const height = Math.log2(end - start);
    if (Number.isInteger(height)) return (this.levels[height] as HashList).at(start / (end - start));
    const middle = start + leftSize(end - start);
    return nodeHash(this.subtree(start, middle), this.subtree(middle, end), this.hash);
  }
}

export function verifyInclusion(
  digest: string,
  index: number,
  size: number,
  path: readonly string[],
  root: string,
  hash: Hash,
): void {
  const steps = descend(index, size).reverse();
  const climb = (node: string, { fromRight }: Step, at: number): string =>
    join(node, path[at] as string, fromRight, hash);
  if (index >= size || path.length !== steps.length || steps.reduce(climb, leafHash(digest, hash)) !== root) {
    throw new ProofError(`segment ${index} is not the one that was signed`);
  }
}

/** The root that the tree had when this segment was its last. The path must have been verified. */
export function rootUpTo(digest: string, index: number, size: number, path: readonly string[], hash: Hash): string {
  const climb = (node: string, { fromRight }: Step, at: number): string =>
    fromRight ? nodeHash(path[at] as string, node, hash) : node;
  return descend(index, size).reverse().reduce(climb, leafHash(digest, hash));
}

export function isConsistent(
  older: { size: number; root: string },
  newer: { size: number; root: string },
  proof: readonly string[],
  hash: Hash,
): boolean {
  if (older.size < 1 || older.size > newer.size) return false;
  const { steps, shared } = descendToEdge(older.size, newer.size);
  // Where the shared subtree is the whole older tree, the proof leaves it out.
  const [start, ...path] = shared[0] === 0 ? [older.root, ...proof] : proof;
  if (start === undefined || path.length !== steps.length) return false;
  let [oldRoot, newRoot] = [start, start];
  for (const [at, { fromRight }] of steps.reverse().entries()) {
    newRoot = join(newRoot, path[at] as string, fromRight, hash);
    if (fromRight) oldRoot = join(oldRoot, path[at] as string, true, hash);
  }
  return oldRoot === older.root && newRoot === newer.root;
}

type Span = [start: number, end: number];

interface Step {
  own: Span;
  sibling: Span;
  /** The way down went right, so the sibling is on the left. */
  fromRight: boolean;
}

/** The way from the root to a leaf. */
function descend(index: number, size: number): Step[] {
  const steps: Step[] = [];
  for (let [start, end] = [0, size]; end - start > 1; [start, end] = (steps[steps.length - 1] as Step).own) {
    const middle = start + leftSize(end - start);
    const [left, right]: [Span, Span] = [
      [start, middle],
      [middle, end],
    ];
    steps.push(
      index >= middle
        ? { own: right, sibling: left, fromRight: true }
        : { own: left, sibling: right, fromRight: false },
    );
  }
  return steps;
}

/** The way down to the largest subtree that ends where the older tree does. */
function descendToEdge(older: number, size: number): { steps: Step[]; shared: Span } {
  if (older === size) return { steps: [], shared: [0, size] };
  const all = descend(older - 1, size);
  const steps = all.slice(0, all.findIndex(({ own }) => own[1] === older) + 1);
  return { steps, shared: (steps[steps.length - 1] as Step).own };
}

/** The largest power of two below the count. */
function leftSize(count: number): number {
  return 2 ** (31 - Math.clz32(count - 1));
}

function join(node: string, sibling: string, fromRight: boolean, hash: Hash): string {
  return fromRight ? nodeHash(sibling, node, hash) : nodeHash(node, sibling, hash);
}

function leafHash(digest: string, hash: Hash): string {
  return hash(hexToBytes(`00${digest}`));
}

function nodeHash(left: string, right: string, hash: Hash): string {
  return hash(hexToBytes(`01${left}${right}`));
}
