import { type Changes, FIELDS, type Field } from "../../ledger/balances.ts";
import { noSums, SLOT_OF_FIELD, type Sums } from "../../ledger/sums.ts";
import type { VarintReader, VarintWriter } from "../../runtime/varints.ts";

/** A bit for each balance that is not zero, and then those balances. */
export function writeChanges(writer: VarintWriter, changes: Changes): void {
  let present = 0;
  for (const field in changes) if (changes[field as Field]) present |= 1 << SLOT_OF_FIELD[field as Field];
  writer.unsigned(present);
  for (let slot = 0; present >> slot; slot++)
    if (present & (1 << slot)) writer.big(changes[FIELDS[slot] as Field] as bigint);
}

export function readChanges(reader: VarintReader): Changes {
  const changes: Changes = {};
  const present = reader.unsigned();
  for (let slot = 0; present >> slot; slot++) if (present & (1 << slot)) changes[FIELDS[slot] as Field] = reader.big();
  return changes;
}

/** Each sum that is not zero after its slot counted from 1, and then a 0. */
export function writeSums(writer: VarintWriter, sums: Sums): void {
  for (let slot = 0; slot < sums.length; slot++) {
    if (sums[slot] === 0n) continue;
    writer.unsigned(slot + 1);
    writer.big(sums[slot] as bigint);
  }
  writer.unsigned(0);
}

export function readSums(reader: VarintReader): Sums {
  const sums = noSums();
  for (let slot = reader.unsigned(); slot > 0; slot = reader.unsigned()) sums[slot - 1] = reader.big();
  return sums;
}

/** JSON that keeps big integers and maps. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => {
    if (typeof part === "bigint") return { $big: String(part) };
    return part instanceof Map ? { $map: [...part] } : part;
  });
}

export function fromJson<Value>(text: string): Value {
  return JSON.parse(text, (_, part) => (part?.$big ? BigInt(part.$big) : part?.$map ? new Map(part.$map) : part));
}
