// Whether the balances that the page shows are those of the signed books.
import { ProofError } from "../client/index.ts";
import type { AccountBalances } from "../contract/ledger.ts";
import { isNothing, plus } from "../ledger/balances.ts";
import { readableTime } from "./clock.ts";
import { byId, element, fill } from "./dom.ts";
import { mark, type Verdict } from "./marks.ts";
import { readSealedHeight, readSigner, rememberCheckpoint, verifierFor } from "./signer.ts";
import { grouped } from "./wording.ts";
import { unitsOf } from "./worth.ts";

interface Outcome {
  verdict: Verdict;
  why: string;
  /** Of the signed books that it rests on. */
  height?: number;
}

export function showBalanceProof(names: string[], now: AccountBalances, key: string, superseded: AbortSignal): void {
  const [badge, reason] = [element("span"), element("p")];
  const check = async (last?: Outcome): Promise<void> => {
    const isCurrent = last?.height !== undefined && (await readSealedHeight().catch(() => 0)) <= last.height;
    let outcome = isCurrent ? last : await judge(names, now, key, superseded).catch(outcomeOf);
    // Books that have passed these balances take nothing from what earlier books proved.
    if (last?.verdict === "new" && outcome.verdict === "unproved" && (outcome.height ?? 0) > now.block_num)
      outcome = { ...last, height: outcome.height };
    mark(badge, outcome.verdict);
    fill(reason, outcome.why);
    if (outcome.verdict === "new" || outcome.verdict === "unproved")
      addEventListener("status", () => check(outcome), { once: true, signal: superseded });
  };
  mark(badge, "checking");
  fill(byId("proof"), element("details", { class: "note" }, element("summary", {}, "Balances ", badge), reason));
  void check();
}

function outcomeOf(error: Error): Outcome {
  return error instanceof ProofError
    ? { verdict: "failed", why: `The proof is false: ${error.message}.` }
    : { verdict: "unproved", why: `They could not be checked: ${error.message}.` };
}

async function judge(names: string[], now: AccountBalances, key: string, superseded: AbortSignal): Promise<Outcome> {
  const signer = await readSigner(key);
  if (!signer) return { verdict: "unproved", why: "This server has signed nothing.", height: 0 };
  const verifier = verifierFor(signer, superseded);
  let [difference, isAdjusted, until, height] = [unitsOf(now.balances), false, "", 0];
  for (const name of names) {
    const { balances, checkpoint, unproved_adjustments: added } = await verifier.balances(name);
    difference = plus(difference, unitsOf(balances), -1n);
    isAdjusted ||= !added || !isNothing(unitsOf(added));
    height = checkpoint.height;
    until = `block ${grouped(height)} (${readableTime(checkpoint.time)})`;
  }
  rememberCheckpoint(signer, verifier.lastSeen);
  const outcome = (verdict: Verdict, why: string): Outcome => ({ verdict, why, height });
  if (isNothing(difference))
    return outcome(
      "proved",
      `They match the books signed at ${until}. The rate of Blurt Power and prices are not signed.`,
    );
  if (now.block_num < height)
    return outcome("unproved", `They differ from the books signed later, at ${until}. Search again.`);
  if (now.block_num > height && !isAdjusted)
    return outcome("new", `They were proved at ${until}, and have changed since.`);
  return outcome(
    "unproved",
    `They differ from the books signed at ${until}. What a check against the node adds is not signed.`,
  );
}
