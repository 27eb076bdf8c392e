import { ELECTED, nameOf, VOTES_EACH, WITNESSES } from "./shape.ts";

const assetInHex = (units: number): string => `${units.toString(16).padStart(2, "0").padEnd(16, "0")}03424c5552540000`;

/** The chain's first blocks: in each, one witness declares itself; then each votes, for the same twenty and ten others. */
export function electionIn(block: number, fees: { flat: number; perKilobyte: number }): (() => string)[] {
  const witness = (block - 1) % WITNESSES;
  const owner = nameOf(witness);
  const operations: unknown[] = [];
  if (block <= WITNESSES) {
    operations.push([
      "witness_update",
      { owner, url: "", block_signing_key: "BLT5key", props: {}, fee: "0.000 BLURT" },
    ]);
    const props = [
      ["operation_flat_fee", assetInHex(fees.flat)],
      ["bandwidth_kbytes_fee", assetInHex(fees.perKilobyte)],
    ];
    if (witness < ELECTED) operations.push(["witness_set_properties", { owner, props, extensions: [] }]);
  } else {
    for (let vote = 0; vote < VOTES_EACH; vote++) {
      const chosen = vote < ELECTED ? vote : ELECTED + ((witness + 7 * vote) % (WITNESSES - ELECTED));
      operations.push(["account_witness_vote", { account: owner, witness: nameOf(chosen), approve: true }]);
    }
  }
  return operations.map((operation) => () => JSON.stringify(operation));
}
