// The one place that says what a block moved. It changes the chain's state and the accounts', and returns the entries.
import type { IndexedEvent } from "../events/event.ts";
import { kindsOf } from "../events/kinds.ts";
import { rateOf } from "./balances.ts";
import type { BookedBlock } from "./entry.ts";
import { escrowFields, expireEscrows } from "./escrow.ts";
import { EVENT_RULES } from "./event-rules.ts";
import type { BlockFacts, SignedFacts, TransactionFacts } from "./facts.ts";
import { burn, inflate } from "./fund.ts";
import { Journal } from "./journal.ts";
import { chargeFee, FEE_HEADER_HARDFORK, OTHER_RULES } from "./other-rules.ts";
import type { PositionKey, Positions } from "./positions.ts";
import { payPowerDowns } from "./power-down.ts";
import { applyDeclines, nextRoundRates, ROUND_BLOCKS } from "./schedule.ts";
import { type AccountOf, type Chain, LAST_KNOWN_HARDFORK, NULL_ACCOUNT, TREASURY } from "./state.ts";

/** Every account that these blocks name, for a caller that must load them first. */
export function accountsIn(blocks: readonly BlockFacts[]): Set<string> {
  const names = new Set([NULL_ACCOUNT, TREASURY]);
  for (const { production, events, signed } of blocks) {
    names.add(production.producer);
    if (events.length === 0 && !signed) continue;
    for (const event of events) {
      names.add(event.account);
      if (event.counterparty) names.add(event.counterparty);
      if (event.extra && event.op_type.startsWith("escrow_")) names.add(String(escrowFields(event).agent));
    }
    for (const { payers, others } of signed?.transactions ?? []) {
      for (const payer of payers) names.add(payer);
      for (const [, , body] of others)
        for (const name of [body.new_account_name, body.owner, body.proxy]) if (name) names.add(String(name));
    }
  }
  return names;
}

/** The same for positions. Booking also needs the escrows that expire in these blocks, and their owners. */
export function positionsIn(blocks: readonly BlockFacts[]): PositionKey[] {
  const keys: PositionKey[] = [];
  for (const { events } of blocks) {
    for (const event of events) {
      const { op_type: type, account, counterparty, request_id } = event;
      if (event.role === "delegator") keys.push(["delegations_out", account, counterparty as string]);
      else if (type === "cancel_transfer_from_savings")
        keys.push(["savings_withdrawals", account, request_id as number]);
      else if (type === "fill_transfer_from_savings")
        keys.push(["savings_withdrawals", counterparty as string, request_id as number]);
      else if (event.extra && type.startsWith("escrow_"))
        keys.push(["escrows", account, escrowFields(event).escrow_id]);
    }
  }
  return keys;
}

export function bookBlock(chain: Chain, accountOf: AccountOf, positions: Positions, block: BlockFacts): BookedBlock {
  const {
    number,
    time,
    production: { producer, hardfork },
  } = block;
  const producerVests = BigInt(block.production.producerVests);
  const journal = new Journal(chain, accountOf, positions, number);
  const [operations, virtual]: [IndexedEvent[], IndexedEvent[]] = [[], []];
  for (const event of block.events)
    if (event.role === kindsOf(event.op_type)[0]?.role) (event.trx_id === null ? virtual : operations).push(event);
  if (block.signed) bookTransactions(journal, block.signed, operations);

  chain.time = time;
  for (const event of virtual) if (event.op_type === "return_vesting_delegation") bookEvent(journal, event);
  if (chain.schedule && number % ROUND_BLOCKS === 0) chain.rates = nextRoundRates(chain.schedule);
  burn(journal);
  const treasuryFunding = inflate(journal, producer, producerVests);
  if (virtual.length > 0) bookPayouts(journal, virtual);
  expireEscrows(journal);
  if (chain.schedule) applyDeclines(chain.schedule, time);
  if (hardfork > 0) enterHardfork(journal, hardfork);
  return {
    number,
    time,
    entries: journal.entries,
    producer,
    producerVests,
    treasuryFunding,
    rate: rateOf(chain.fund, chain.shares),
  };
}

function bookTransactions(
  journal: Journal,
  { rates, transactions, unknown }: SignedFacts,
  operations: readonly IndexedEvent[],
): void {
  if (unknown) journal.estimate(`the fee of the operation ${JSON.stringify(unknown)} is not known`);
  if (rates) journal.chain.rates = rates;
  else if (journal.chain.hardfork >= FEE_HEADER_HARDFORK) journal.estimate("a block's header states no fee rates");
  const eventsOf = transactions.map((): IndexedEvent[] => []);
  for (const event of operations) eventsOf[event.trx_in_block as number]?.push(event);
  for (let index = 0; index < transactions.length; index++)
    bookTransaction(journal, transactions[index] as TransactionFacts, eventsOf[index] as IndexedEvent[]);
}

function bookTransaction(
  journal: Journal,
  { id, operations, bytes, payers, others }: TransactionFacts,
  events: readonly IndexedEvent[],
): void {
  for (const payer of payers) chargeFee(journal, id, payer, operations, bytes);
  let booked = 0;
  const bookEventsBefore = (place: number): void => {
    while ((events[booked]?.op_in_trx ?? place) < place) bookEvent(journal, events[booked++] as IndexedEvent);
  };
  for (const [place, type, body] of others) {
    bookEventsBefore(place);
    OTHER_RULES[type]?.(journal, id, body);
  }
  bookEventsBefore(Number.POSITIVE_INFINITY);
}

// By type, not in the node's order, which is lost in a block so large that its operations' numbers wrap.
function bookPayouts(journal: Journal, virtual: readonly IndexedEvent[]): void {
  for (const event of virtual) if (event.op_type.endsWith("_reward")) bookEvent(journal, event);
  payPowerDowns(
    journal,
    virtual.filter(({ op_type }) => op_type === "fill_vesting_withdraw"),
  );
  for (const event of virtual) if (!/_reward$|^return_/.test(event.op_type)) bookEvent(journal, event);
}

function bookEvent(journal: Journal, event: IndexedEvent): void {
  const { op_type: kind, trx_id: trxId, memo, block_seq: place } = event;
  const otherPlace = place + kindsOf(kind).length - 1;
  if (kind !== "fill_vesting_withdraw") EVENT_RULES[kind](journal, { kind, trxId, memo, place, otherPlace }, event);
}

/** Its rules hold from the next block on. */
function enterHardfork({ chain, block }: Journal, hardfork: number): void {
  chain.hardfork = hardfork;
  if (hardfork >= FEE_HEADER_HARDFORK) chain.schedule = undefined;
  if (hardfork > LAST_KNOWN_HARDFORK)
    chain.estimated ??= { from: block + 1, reason: `the rules of hardfork ${hardfork} are not known` };
}
