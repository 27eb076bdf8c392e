// Whether the balances that the page shows are those of the signed books.
import { ProofError } from "../client/index.ts";
import type { AccountBalances } from "../contract/ledger.ts";
import { FIELDS, isNothing, plus } from "../ledger/balances.ts";
import { readableTime } from "./clock.ts";
import { byId, element, fill } from "./dom.ts";
import { mark, type Verdict } from "./marks.ts";
import { readSealedHeight, readSigner, rememberCheckpoint, verifierFor } from "./signer.ts";
import { grouped } from "./wording.ts";
import { unitsOf } from "./worth.ts";

export function showBalanceProof(names: string[], now: AccountBalances, key: string, superseded: AbortSignal): void {
  const [badge, reason] = [element("span"), element("p")];
  const show = ([verdict, why]: [Verdict, string]): void => {
    mark(badge, verdict);
    fill(reason, why);
    if (verdict === "new" || verdict === "unproved")
      addEventListener("status", () => check(), { once: true, signal: superseded });
  };
  let last: { height: number; outcome: [Verdict, string] } | undefined;
  const check = async (): Promise<void> => {
    try {
      const height = await readSealedHeight();
      // The books may be signed a little after their checkpoint, so "not proved" is always tried again.
      if (height !== last?.height || last.outcome[0] !== "new")
        last = { height, outcome: await judge(names, now, key, superseded) };
      show(last.outcome);
    } catch (error) {
      const { message } = error as Error;
      show(
        error instanceof ProofError
          ? ["failed", `The proof is false: ${message}.`]
          : ["unproved", `They could not be checked: ${message}.`],
      );
    }
  };
  mark(badge, "checking");
  fill(byId("proof"), element("details", { class: "note" }, element("summary", {}, "Balances ", badge), reason));
  void check();
}

async function judge(
  names: string[],
  now: AccountBalances,
  key: string,
  superseded: AbortSignal,
): Promise<[Verdict, string]> {
  const signer = await readSigner(key);
  if (!signer) return ["unproved", "This server has signed nothing."];
  const verifier = verifierFor(signer, superseded);
  let [difference, isAdjusted, until, height] = [unitsOf(now.balances), false, "", 0];
  for (const name of names) {
    const { balances, checkpoint, unproved_adjustments: added } = await verifier.balances(name);
    difference = plus(difference, unitsOf(balances), -1n);
    isAdjusted ||= !added || FIELDS.some((field) => added[field]);
    height = checkpoint.height;
    until = `block ${grouped(height)} (${readableTime(checkpoint.time)})`;
  }
  rememberCheckpoint(signer, verifier.lastSeen);
  if (isNothing(difference))
    return ["proved", `They match the books signed at ${until}. The rate of Blurt Power and any price are not signed.`];
  if (!isAdjusted && now.block_num > height) return ["new", `They were proved at ${until}, and have changed since.`];
  if (now.block_num < height)
    return ["unproved", `They differ from the books signed later, at ${until}. Search again.`];
  return [
    "unproved",
    `They differ from the books signed at ${until}. What a check against the node adds is not signed.`,
  ];
}
