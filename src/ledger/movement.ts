// What an entry means for the account's books.
import { type Asset, BLURT, VESTS } from "../events/amounts.ts";
import { type Changes, type Field, OWNED_ASSETS, worthOf } from "./balances.ts";
import { IS_FEE, IS_INCOME, type ListedEntry } from "./entry.ts";

export interface Movement {
  effect: "opening" | "earned" | "fee" | "moved_in" | "moved_out" | "moved_within" | "announced";
  blurt: Moved;
  vests: Moved;
  /** The change in what is owned, in BLURT, with VESTS at the entry's rate. */
  value: bigint;
}

interface Moved {
  net: bigint;
  /** Also what only went from one of the account's balances to another. */
  moved: bigint;
}

/** A payment between two accounts of `owned` is a move within. */
export function movementOf(entry: ListedEntry, owned?: ReadonlySet<string>): Movement {
  const blurt = movedIn(entry.changes, BLURT);
  const vests = movedIn(entry.changes, VESTS);
  const gain = blurt.net + worthOf(vests.net, entry.rate);
  let effect = effectOf(entry, blurt, vests, gain || blurt.net + vests.net);
  if (owned?.has(entry.counterparty as string) && isPayment(entry, effect)) effect = "moved_within";
  return { effect, blurt, vests, value: effect === "moved_within" ? 0n : gain };
}

// Fees and income stay what they are on both sides, whoever gets or pays them.
function isPayment({ kind }: ListedEntry, effect: Movement["effect"]): boolean {
  return (effect === "moved_in" || effect === "moved_out") && !IS_FEE.has(kind) && !IS_INCOME.has(kind);
}

function movedIn(changes: Changes, asset: Asset): Moved {
  let up = 0n;
  let down = 0n;
  for (const field in changes) {
    if (OWNED_ASSETS.get(field) !== asset) continue;
    const units = changes[field as Field] as bigint;
    if (units > 0n) up += units;
    else down -= units;
  }
  return { net: up - down, moved: up > down ? up : down };
}

function effectOf(
  { account, kind, counterparty }: ListedEntry,
  blurt: Moved,
  vests: Moved,
  gain: bigint,
): Movement["effect"] {
  if (kind === "opening") return "opening";
  if (blurt.moved === 0n && vests.moved === 0n) return "announced";
  if (blurt.net === 0n && vests.net === 0n) return "moved_within";
  if ((kind === "transfer_to_vesting" || kind === "fill_vesting_withdraw") && (counterparty ?? account) === account)
    return "moved_within";
  if (gain > 0n) return IS_INCOME.has(kind) ? "earned" : "moved_in";
  return IS_FEE.has(kind) ? "fee" : "moved_out";
}
