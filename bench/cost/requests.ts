import { create, toBinary } from "@bufbuild/protobuf";
import { ROUTES } from "../../src/generated/v2/services.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import { CROWDED_BLOCK, HEAD, LONG_MEMOS, WHALE } from "./data.ts";
import { grpcFrame } from "./raw-grpc.ts";

export interface CostlyRequest {
  path: string;
  rest: { target: string; method: string; body?: string };
  grpc?: { target: string; frame: Buffer };
}

// Above every route's largest page, to which it is cut.
const limit = 10_000;

/** The largest requests of each route in the proto, and an export. A route with parameters and no entry here is an error. */
export function costlyRequests(transactionId: string): CostlyRequest[] {
  const [account, height] = [WHALE, CROWDED_BLOCK.number];
  // Eight blocks of long memos are just within the limit on text.
  const mostText = { from: HEAD - 7, to: HEAD };
  const accounts = [account, ...Array.from({ length: 99 }, (_, rank) => accountName(rank + 2))].join();
  const table: Record<string, object[]> = {
    "availability/block": [{ height }, { height, fromSeq: 0 }],
    "availability/block-range": [LONG_MEMOS, mostText],
    "availability/block-ranges": [{ ranges: Array(8).fill({ from: height, to: height }) }, { ranges: [mostText] }],
    "availability/stream/accounts": [
      { from: height, accounts: Array.from({ length: 1000 }, (_, rank) => `user-${rank + 1}`) },
    ],
    "availability/stream/blocks": [{ from: height }],
    "availability/stream/events": [{ from: height }],
    "availability/transaction": [{ id: transactionId }],
    "catchup/account-states": [{ accounts: Array.from({ length: 100 }, (_, index) => accountName(1 + 700 * index)) }],
    "catchup/facts": [{ from: 0, limit }],
    "catchup/genesis": [{}],
    "catchup/segments": [{ from: 0, limit }],
    "explorer/blocks": [{ limit, height }],
    "explorer/histogram": [{ interval: "hour" }],
    "explorer/search": [{ query: String(height) }, { query: "user" }],
    "explorer/transfers": [{ limit }],
    "light-client/balances": [{ account }],
    "light-client/consistency": [{ from: 1200 }],
    "light-client/history": [{ account, limit }],
    "merklized-state/account-path": [{ account, height: HEAD }],
    "merklized-state/reward/account": [{ account }],
    "merklized-state/reward/amounts": [{ limit }],
    "merklized-state/segment-path": [{ segment: 2, height: HEAD }],
    "node/event-count": [{ from: 2, to: LONG_MEMOS.to - 1 }],
    "state-signature/block": [{}],
    "state-signature/books": [{}],
    "wallet/author-rewards": [{ account, limit }],
    "wallet/balance-series": [{ account }, { accounts }],
    "wallet/balances": [{ account, block: height }],
    "wallet/curation-rewards": [{ account, limit }],
    "wallet/history": [{ account, limit }],
    "wallet/ledger": [
      { account, limit },
      { accounts, limit },
    ],
    "wallet/positions": [{ account }],
    "wallet/reward-series": [{ account }],
    "wallet/reward-totals": [{ account }],
    "wallet/top-accounts": [{ limit }],
  };
  // Only the relay submits.
  const requests = ROUTES.filter(({ path }) => path !== "/v2/submit/transaction").flatMap(({ verb, path, method }) => {
    const largest = table[path.slice(4)] ?? (method.input.fields.length === 0 ? [{}] : undefined);
    if (!largest) throw new Error(`${path} has no largest request`);
    return largest.map((params) => ({
      path,
      rest:
        verb === "GET"
          ? { method: verb, target: `${path}?${new URLSearchParams(Object.entries(params))}` }
          : { method: verb, target: path, body: JSON.stringify(params) },
      grpc: {
        target: `/${method.parent.typeName}/${method.name}`,
        frame: grpcFrame(toBinary(method.input, create(method.input, params as never))),
      },
    }));
  });
  const target = `/export.csv?format=events&account=${account}&to=2020-07-04T05:00:00Z`;
  return [...requests, { path: "/export.csv", rest: { method: "GET", target } }];
}
