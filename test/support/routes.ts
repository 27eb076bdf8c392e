import document from "../../src/generated/v2/openapi.json";

const PAGE = "account items nextCursor indexer";
const LEDGER_ROUTE =
  /wallet\/(balance|ledger|positions|top-accounts)|light-client\/balances|\/books|catchup\/(facts|genesis)/;

/**
 * For each route that the API serves: a valid request, the fields of its answer on a whole and sealed chain,
 * and its status on an empty database. The ledger's routes are left out unless `ledgerAccount` names an account of a built ledger.
 */
export function routeProbes({ id, height, segmentBlocks, block, ledgerAccount = undefined }) {
  const range = { from: block - 99, to: block };
  const accounts = Array.from({ length: 100 }, (_, rank) => `user-${rank + 1}`);
  const account = "user-1";
  const booked = { account: ledgerAccount };
  const table = {
    "availability/block": [{ height: block }, "height time events irreversible", 503],
    "availability/block-range": [range, "blocks", 503],
    "availability/block-ranges": [
      {
        ranges: [
          { from: 1, to: 50 },
          { from: block - 49, to: block },
        ],
      },
      "blocks",
      503,
    ],
    "availability/stream/accounts": [{ from: block, accounts }, "id event", 200],
    "availability/stream/blocks": [{ from: 1 }, "id block", 200],
    "availability/stream/events": [{ from: 1 }, "id event", 200],
    "availability/transaction": [{ id }, "id height events irreversible", 503],
    "catchup/account-states": [{ accounts }, "checkpoint proofs", 404],
    "catchup/facts": [{ from: 5 }, "data paths", 404],
    "catchup/genesis": [{}, "data lastAccount", 404],
    "catchup/segments": [{ from: 5 }, "data paths", 404],
    "config/runtime": [
      {},
      "version nodeUrlCount defaultLimit maxLimit maxRangeDays burst maxInFlight maxStreams maxStreamsPerClient deadlineMs statementTimeoutMs threads modules",
      200,
    ],
    "database/migration-status": [{}, "applied expectedVersion", 200],
    "database/table-sizes": [{}, "tables", 200],
    "explorer/blocks": [{}, "blocks", 503],
    "explorer/histogram": [{}, "points indexer", 503],
    "explorer/search": [{ query: id }, "transactions", 503],
    "explorer/summary": [{}, "indexer latestBlock events lastDay", 503],
    "explorer/transfers": [{}, "transfers", 503],
    "light-client/balances": [booked, "account books moved", 404],
    "light-client/consistency": [{ from: 3 * segmentBlocks }, "path fromRoot toRoot", 404],
    "light-client/history": [{ account }, "items previousHash nextCursor checkpoint proof", 404],
    "merklized-state/account-path": [{ account, height }, "checkpoint proof", 404],
    "merklized-state/height": [{}, "height", 200],
    "merklized-state/reward/account": [{ account }, "totals checkpoint proof", 404],
    "merklized-state/reward/amounts": [{}, "height accounts", 404],
    "merklized-state/segment-path": [{ segment: 5, height }, "height segmentsRoot digest path", 404],
    "node/backfill-progress": [{}, "storedBlocks complete", 200],
    "node/coverage": [{}, "chainId indexer runs", 200],
    "node/event-count": [{}, "range events", 503],
    "node/upstream": [{}, "version chainId headBlock irreversibleBlock", 200],
    "state-signature/block": [
      {},
      "formatVersion chainId segmentBlocks height time segmentsRoot accountsRoot publicKey signature",
      404,
    ],
    "state-signature/books": [
      {},
      "formatVersion chainId segmentBlocks height time segmentsRoot accountsRoot publicKey signature rulesVersion genesisDigest genesisRoot factsRoot balancesRoot",
      404,
    ],
    "status/block-height": [{}, "height", 200],
    "status/freshness": [
      {},
      "firstBlock firstTime indexedBlock indexedTime complete headBlock lagBlocks lagSeconds",
      200,
    ],
    "status/uptime": [{}, "seconds", 200],
    "token/supply": [{}, "height time supply", 200],
    "token/vesting-fund": [{}, "height time fund shares", 200],
    "token/vesting-rate": [{}, "height time blurtPerVests", 200],
    "wallet/author-rewards": [{ account }, PAGE, 503],
    "wallet/balance-series": [booked, "account interval series indexer", 503],
    "wallet/balances": [booked, "account blockNum timestamp balances vestingRate basis indexer exists", 503],
    "wallet/curation-rewards": [{ account }, PAGE, 503],
    "wallet/currencies": [{}, "", 200],
    "wallet/history": [{ account }, PAGE, 503],
    "wallet/ledger": [booked, PAGE, 503],
    "wallet/positions": [booked, "account blockNum indexer", 503],
    "wallet/reward-series": [{ account }, "account interval series indexer", 503],
    "wallet/reward-totals": [{ account }, "account totals indexer", 503],
    "wallet/top-accounts": [{ limit: 2 }, "by blockNum timestamp vestingRate items nextCursor indexer", 503],
  };
  // Only the relay submits.
  const served = Object.entries(document.paths).filter(
    ([path]) => path !== "/v2/submit/transaction" && (ledgerAccount || !LEDGER_ROUTE.test(path)),
  );
  return served.map(([path, { post }]) => {
    if (!table[path.slice(4)]) throw new Error(`${path} has no probe`);
    const [request, fields, statusWhenEmpty] = table[path.slice(4)];
    const send = (url) =>
      post
        ? fetch(url + path, { method: "POST", body: JSON.stringify(request) })
        : fetch(`${url}${path}?${new URLSearchParams(request)}`);
    return {
      path,
      send,
      fields: fields.match(/\S+/g) ?? [],
      statusWhenEmpty,
      isStream: path.includes("/stream/"),
      needsLedger: LEDGER_ROUTE.test(path),
    };
  });
}
