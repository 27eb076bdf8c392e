import { auditBalances } from "../../src/checks/audit.ts";
import { Schedule } from "../../src/checks/follow.ts";
import { BLURT, fromUnits, toUnits } from "../../src/events/amounts.ts";
import { NODE_FIELDS } from "../../src/ledger/balances.ts";
import { AnyNode, quietNodes } from "../../src/node/pool/any-node.ts";
import { ledgerProjection } from "../../src/projections/ledger/ledger.ts";
import { Runner } from "../../src/projections/runner.ts";
import { Ledger } from "../../src/queries/ledger/ledger.ts";
import { refreshBalances } from "../../src/store/balances/refresh.ts";
import { ledgerHeight } from "../../src/store/ledger/state.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { blocksOf, databaseWith, openWriter, startNode } from "./chains.ts";
import { afterTest, disposeAfterTest } from "./cleanup.ts";
import { recordingLog, until } from "./tools.ts";

/** The ledger of a database: ways to build it and to ask it. `node` may be undefined. */
export function ledgerOf(database, chain, node, genesisFile = undefined) {
  const [recorded, stop] = [recordingLog(), new AbortController()];
  const runner = disposeAfterTest(new Runner(database.writer, 30_000, recorded.log, stop.signal));
  const nodes = { urls: node ? [node.url] : [], timeoutMs: 5000, maxBatch: 100, publicRequestsPerSecond: 10 };
  const options = { nodes, chainId: chain.chainId, genesisFile };
  const checks = { session: runner.session, node: new AnyNode(quietNodes(nodes), chain.chainId, stop.signal) };
  const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 4, statementTimeoutMs: 5000 }));
  const ask = new Ledger(reader, { maxRangeDays: 36_500, defaultLimit: 50, maxLimit: 1000, allowPartial: false });
  function follow() {
    const following = runner.follow(ledgerProjection({ ...options, insistsOnFile: false }), 20).catch((error) => {
      if (!stop.signal.aborted) throw error;
    });
    afterTest(() => {
      stop.abort();
      return following;
    });
  }
  return {
    ...recorded,
    ask,
    reader,
    checks,
    follow,
    rank: () => runner.query(refreshBalances),
    build: () => runner.once(ledgerProjection({ ...options, insistsOnFile: true })),
    /** For a chain that stands still, which it need not wait long to believe. */
    audit: (scope = "all") => auditBalances({ ...checks, stillMs: 20 }, scope),
    /** Gives a function that adds blocks up to a head, with the indexer's checks after every few. No clock has a say. */
    async live() {
      const [writer, schedule] = [await openWriter(database, chain), new Schedule({ ...checks, stillMs: 1e9 })];
      follow();
      return async (head, afterEach = () => {}, blocks = 4) => {
        while (chain.head < head) {
          const first = chain.irreversible + 1;
          chain.head = Math.min(head, chain.head + blocks);
          await writer.write(blocksOf(chain, first, chain.irreversible));
          runner.wake();
          await until(async () => (await ledgerHeight(database.sql)) === chain.irreversible);
          await schedule.tick();
          await afterEach();
        }
      };
    },
    async entries(request) {
      const items = [];
      let cursor = null;
      do {
        const page = await ask.page({ limit: 1000, ...request, cursor });
        items.push(...page.items);
        cursor = page.next_cursor;
      } while (cursor);
      return items;
    },
  };
}

/** An export of all of an account's ledger, however old. */
export function exportOf(reader, account) {
  return new Ledger(reader, { allowPartial: true }).openExport({ account });
}

/** The balances that a node reports, as plain decimals, from its account or from ours. */
export function nodeFieldsOf(balances) {
  return Object.fromEntries(NODE_FIELDS.map((field) => [field, balances[field].split(" ")[0]]));
}

/** Adds up lists of amounts, and leaves out what comes to nothing. */
export function netOf(added, subtracted = []) {
  const net = {};
  for (const [sign, lists] of [
    [1n, added],
    [-1n, subtracted],
  ])
    for (const [field, amount] of lists.flatMap(Object.entries))
      net[field] = (net[field] ?? 0n) + sign * toUnits(amount);
  return Object.fromEntries(Object.entries(net).filter(([, units]) => units !== 0n));
}

/** For `chain.adjust`: the node reports so many thousandths more for these accounts. */
export const reporting = (extra) => (name, account) => ({
  ...account,
  balance: `${fromUnits(toUnits(account.balance.split(" ")[0]) + (extra[name] ?? 0n), BLURT)} BLURT`,
});

/** A database with the chain's irreversible blocks, and its ledger, built. */
export async function builtLedger(chain, { genesisFile = chain.genesisFile, misbehaviour = undefined } = {}) {
  const [database, node] = [await databaseWith(chain, [[1, chain.irreversible]]), startNode(chain)];
  const ledger = ledgerOf(database, chain, node, genesisFile || undefined);
  const wait = await ledger.build();
  if (wait) throw new Error(wait.reason);
  node.misbehaviour = misbehaviour;
  return { ...ledger, database, node };
}

export const namesOf = (chain, block = chain.irreversible) => Object.keys(chain.stateAt(block).accounts);

export async function unexplainedAccounts({ sql }) {
  return (await sql`select name from account_checks where unexplained order by name`.values()).flat();
}
