// The second statement of a height: what the ledger was made from, and the balances that it came to.
import { type Balances, FIELDS, noBalances } from "../ledger/balances.ts";
import { genesisAccount } from "../ledger/state.ts";
import { type AccountProof, keyOf, type Leaf, verifyLeaf } from "./account-tree.ts";
import { type Checkpoint, fieldsOfCheckpoint, type Signature, sign } from "./checkpoint.ts";
import { type Hash, ProofError } from "./hash.ts";

export interface BookRoots {
  rulesVersion: number;
  /** Null for a ledger without the genesis file. */
  genesisDigest: string | null;
  genesisRoot: string;
  factsRoot: string;
  /** Of the accounts whose balances are not those of the genesis. */
  balancesRoot: string;
  /** The first block whose rules were not all known, or null while they are. */
  estimatedFrom: number | null;
}

export interface Books extends Checkpoint, BookRoots {}
export interface SignedBooks extends Books, Signature {}

/** An account's place in one tree of balances. It has no figures where it is absent. */
export interface BalancePath extends Omit<AccountProof, "state"> {
  figures: string | undefined;
}

/** The genesis tree counts only for an account that is absent from the other. */
export interface BalanceProof {
  moved: BalancePath;
  genesis: BalancePath | undefined;
}

const ROOT_FIELDS = [
  "rulesVersion",
  "genesisDigest",
  "genesisRoot",
  "factsRoot",
  "balancesRoot",
  "estimatedFrom",
] as const satisfies (keyof BookRoots)[];

export function messageOfBooks(books: Books): string {
  const fields = [...fieldsOfCheckpoint(books), ...ROOT_FIELDS.map((field) => books[field])];
  return `blurt-wallet-indexer books:${JSON.stringify(fields)}`;
}

export function signBooks(books: Books, secretKey: string): SignedBooks {
  return { ...books, ...sign(messageOfBooks(books), secretKey) };
}

/** Why two honest operators' books may differ, if they may. */
export function whyIncomparable(ours: BookRoots, theirs: BookRoots): string | undefined {
  if (ours.rulesVersion !== theirs.rulesVersion) return "another release's rules made them";
  if (ours.genesisDigest !== theirs.genesisDigest) return "they start from another genesis file, or only one has it";
  return undefined;
}

/** For comparable books of one height. */
export function whatDiffers(ours: BookRoots, theirs: BookRoots): string | undefined {
  const field = ROOT_FIELDS.find((name) => ours[name] !== theirs[name]);
  return field && (field === "factsRoot" ? "the ledger's facts differ" : "the balances differ");
}

export function figuresOf(balances: Balances): string {
  return FIELDS.map((field) => balances[field]).join();
}

/** A genesis line is a name, a balance and power, with tabs between. */
export function readGenesisLine(line: string): [account: string, figures: string] {
  const [name, balance, power] = line.split("\t") as [string, string, string];
  return [name, figuresOf(genesisAccount(BigInt(balance), BigInt(power)).balances)];
}

export function balanceLeaf(account: string, figures: string, hash: Hash): Leaf {
  return { key: keyOf(account, hash), stateHash: hash(`balances:${figures}`) };
}

/** An account that is in neither tree holds nothing. */
export function verifyBalances(account: string, proof: BalanceProof, books: BookRoots, hash: Hash): Balances {
  function figuresIn(tree: BalancePath | undefined, root: string): string | undefined {
    if (!tree) throw new ProofError(`the proof for ${account} is incomplete`);
    const { figures } = tree;
    verifyLeaf(
      account,
      figures === undefined ? undefined : balanceLeaf(account, figures, hash).stateHash,
      tree,
      root,
      hash,
    );
    return figures;
  }
  const figures = figuresIn(proof.moved, books.balancesRoot) ?? figuresIn(proof.genesis, books.genesisRoot);
  const balances = noBalances();
  for (const [slot, units] of figures?.split(",").entries() ?? [])
    balances[FIELDS[slot] as keyof Balances] = BigInt(units);
  return balances;
}
