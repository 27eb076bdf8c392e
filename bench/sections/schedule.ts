import { decodeOperations } from "../../src/events/decode.ts";
import { productionOf } from "../../src/events/production.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { bookBlock } from "../../src/ledger/book.ts";
import type { BlockFacts } from "../../src/ledger/facts.ts";
import { Positions } from "../../src/ledger/positions.ts";
import { type Account, chainAtGenesis, genesisAccount } from "../../src/ledger/state.ts";
import { signedFactsOf } from "../../src/ledger/wire.ts";
import { MainnetChain } from "../rehearsal/chain.ts";
import { ACTIVE, GENESIS_ACCOUNTS, genesisOf, nameOf, userOf } from "../rehearsal/shape.ts";
import { figure, heading, percentile } from "../support/report.ts";

export function schedule(): void {
  const chain = new MainnetChain(1_800_000);
  const blocks = blockNumbers({ first: 1, last: chain.shape.hardforks[3] }).map((number): BlockFacts => {
    const { operations, block } = chain.replies(number);
    const signed = block.transactions.length > 0 ? signedFactsOf(block) : undefined;
    return {
      number,
      time: chain.header(number).time,
      events: decodeOperations(operations),
      production: productionOf(operations),
      signed,
    };
  });
  heading(`The ledger's rules alone, on the rehearsal's first ${blocks.length} blocks, with 150 voting witnesses`);
  let power = 0;
  for (let account = 0; account < GENESIS_ACCOUNTS; account++) power += genesisOf(account).power;

  function rateOf(withSchedule: boolean): number {
    const [state, positions, accounts] = [chainAtGenesis(BigInt(power)), new Positions(), new Map<string, Account>()];
    for (let account = 0; account <= userOf(ACTIVE); account++)
      accounts.set(
        nameOf(account),
        genesisAccount(BigInt(genesisOf(account).balance), BigInt(genesisOf(account).power)),
      );
    const accountOf = (name: string): Account => accounts.getOrInsertComputed(name, () => genesisAccount(0n, 0n));
    if (!withSchedule) state.schedule = undefined;
    const startedAt = performance.now();
    for (const block of blocks) bookBlock(state, accountOf, positions, block);
    if (state.estimated) throw new Error(state.estimated.reason);
    return (1000 * blocks.length) / (performance.now() - startedAt);
  }
  const rounds = Array.from({ length: 5 }, () => [rateOf(false), rateOf(true)]);
  const medianOf = (value: (rates: number[]) => number): number => percentile(rounds.map(value), 0.5);
  figure(
    "without the witness schedule",
    medianOf(([plain]) => plain),
    "blocks/s",
  );
  figure(
    "with it",
    medianOf(([, scheduled]) => scheduled),
    "blocks/s",
  );
  figure(
    "with the schedule, against without",
    medianOf(([plain, scheduled]) => scheduled / plain),
    "×",
    { atLeast: 0.5 },
  );
}
