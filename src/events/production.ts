import { parseAmount, toUnits, VESTS } from "./amounts.ts";
import { isAccountName } from "./decode.ts";
import { type AppliedOperation, isSigned, type Operation, type Production } from "./event.ts";

/** Stands until a reward that makes sense is seen. One that makes none must not stop the history. */
export function unknownProduction(): Production {
  return { producer: "null", producerVests: 0, hasTransactions: false, hardfork: 0 };
}

export function productionOf(operations: readonly AppliedOperation[]): Production {
  const production = unknownProduction();
  production.hasTransactions = operations.some(isSigned);
  for (const { op } of operations) noteOperation(production, op);
  return production;
}

export function noteOperation(production: Production, [type, body]: Operation): void {
  if (type === "hardfork") {
    const id = body?.hardfork_id;
    if (typeof id === "number" && Number.isInteger(id) && id > 0 && id < 2 ** 15) production.hardfork = id;
  } else if (type === "producer_reward" && typeof body?.producer === "string" && isAccountName(body.producer)) {
    notePay(production, body.producer, Number(toUnits(parseAmount(body.vesting_shares, VESTS) ?? null)));
  }
}

export function notePay(production: Production, producer: string, vests: number): void {
  production.producer = producer;
  production.producerVests = vests < 2 ** 50 ? vests : 0;
}
