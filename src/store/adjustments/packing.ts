// For each observation: its block, its earliest block, its flags, the node's balances, and how it stood against the booked
// ledger. Those that a migration wrote lack the last, and have the block of the check before in place of the earliest.
import type { Observation, Sighting } from "../../ledger/findings.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import { fromJson, readChanges, toJson, writeChanges } from "../ledger/packing.ts";

const [PROVISIONAL, COMPARED] = [1, 2];

export function packObservations(observations: readonly Observation[]): Buffer {
  const writer = new VarintWriter();
  for (const seen of observations) {
    for (const value of [seen.block, seen.earliest, COMPARED | (seen.provisional ? PROVISIONAL : 0)])
      writer.unsigned(value);
    writeChanges(writer, seen.balances);
    writer.unsigned(seen.time);
    writeChanges(writer, seen.difference);
    writer.big(seen.guessedVests);
    writer.big(seen.guessedFees);
    writer.text(seen.lowest ? toJson(seen.lowest) : "");
  }
  return writer.bytes;
}

export function unpackObservations(bytes: Buffer): (Sighting | Observation)[] {
  const observations: (Sighting | Observation)[] = [];
  for (const reader = new VarintReader(bytes); !reader.done; ) {
    const [block, earliest, flags] = [reader.unsigned(), reader.unsigned(), reader.unsigned()];
    const seen = { block, earliest, provisional: (flags & PROVISIONAL) > 0, balances: readChanges(reader) };
    observations.push(flags & COMPARED ? seen : { ...seen, earliest: block, since: earliest });
    if (!(flags & COMPARED)) continue;
    const compared = {
      time: reader.unsigned(),
      difference: readChanges(reader),
      guessedVests: reader.big(),
      guessedFees: reader.big(),
    };
    const lowest = reader.text();
    Object.assign(seen, compared, lowest && { lowest: fromJson(lowest) });
  }
  return observations;
}
