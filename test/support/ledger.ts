import { toUnits } from "../../src/events/amounts.ts";
import { NODE_FIELDS } from "../../src/ledger/balances.ts";
import { auditBalances } from "../../src/projections/ledger/audit.ts";
import { ledgerProjection } from "../../src/projections/ledger/ledger.ts";
import { Runner } from "../../src/projections/runner.ts";
import { Ledger } from "../../src/queries/ledger/ledger.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { afterTest, disposeAfterTest } from "./cleanup.ts";
import { recordingLog } from "./tools.ts";

/** The ledger of a database: ways to build it and to ask it. `node` may be undefined. */
export function ledgerOf(database, chain, node, genesisFile = undefined) {
  const [recorded, stop] = [recordingLog(), new AbortController()];
  const runner = disposeAfterTest(new Runner(database.writer, 30_000, recorded.log, stop.signal));
  const nodes = { urls: node ? [node.url] : [], timeoutMs: 5000, maxBatch: 100, publicRequestsPerSecond: 10 };
  const options = { nodes, chainId: chain.chainId, genesisFile };
  const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 4, statementTimeoutMs: 5000 }));
  const ask = new Ledger(reader, { maxRangeDays: 36_500, defaultLimit: 50, maxLimit: 1000, allowPartial: false });
  return {
    ...recorded,
    ask,
    build: () => runner.once(ledgerProjection({ ...options, checks: false })),
    audit: () => auditBalances(runner, { ...options, scope: "all" }, stop.signal),
    follow() {
      const following = runner.follow(ledgerProjection({ ...options, checks: true }), 20).catch((error) => {
        if (!stop.signal.aborted) throw error;
      });
      afterTest(() => {
        stop.abort();
        return following;
      });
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
