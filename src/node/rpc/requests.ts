import type { BlockRange } from "../../events/event.ts";
import { blockNumbers } from "../../events/ranges.ts";

export type Method =
  | "get_ops_in_block"
  | "get_dynamic_global_properties"
  | "get_config"
  | "get_version"
  | "get_block_header"
  | "get_block"
  | "get_accounts"
  | "lookup_accounts"
  // The relay alone sends this.
  | "broadcast_transaction_synchronous";

/** A batch, unless there is one call. The calls' ids count from 0. */
export function requestFor(method: Method, paramLists: readonly string[]): string {
  const opening = `{"jsonrpc":"2.0","method":"condenser_api.${method}","params":`;
  const calls = paramLists.map((params, id) => `${opening}${params},"id":${id}}`).join();
  return paramLists.length > 1 ? `[${calls}]` : calls;
}

/** The latest request for operations, and where each of its block numbers ends. */
let template = { shape: "", bytes: new Uint8Array(), ends: [] as number[] };

/** A load sends thousands of these a second, so each is a copy of the one before with other digits in it. */
export function requestForOperations(range: BlockRange): Uint8Array<ArrayBuffer> {
  const [firstDigits, lastDigits] = [String(range.first).length, String(range.last).length];
  const shape = `${range.last - range.first} ${firstDigits === lastDigits ? firstDigits : `from ${range.first}`}`;
  if (shape !== template.shape) {
    // Always both arguments: with one, the node reads out of bounds.
    const text = requestFor(
      "get_ops_in_block",
      blockNumbers(range).map((number) => `[${number},false]`),
    );
    template = {
      shape,
      bytes: new TextEncoder().encode(text),
      ends: [...text.matchAll(/,false/g)].map(({ index }) => index),
    };
  }
  const { ends } = template;
  const bytes = template.bytes.slice();
  for (let call = 0; call < ends.length; call++) {
    for (let rest = range.first + call, at = (ends[call] as number) - 1; rest > 0; rest = (rest / 10) | 0)
      bytes[at--] = 0x30 + (rest % 10);
  }
  return bytes;
}
