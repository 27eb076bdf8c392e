import { expect, test } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:http2";
import {
  Health,
  HealthCheckResponse_ServingStatus as Serving,
} from "../../src/generated/v2/grpc/health/v1/health_pb.ts";
import { AvailabilityService } from "../../src/generated/v2/wallet/v2/availability_pb.ts";
import { blocksOf, chainWith, databaseWith, openWriter, transfer } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { GATEWAY_ENV, HAS_NGINX, startGrpcGateway } from "../support/gateway.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";
import { grpcClient } from "../support/v2.ts";

// The API pings every 10 s.
const READ_TIMEOUT = "14s";

function collect(stream) {
  const seen = [];
  stream.on("data", (message) => seen.push(message)).on("error", (error) => seen.push(error));
  return seen;
}

/** Resolves once nginx has cut a stream whose server sends nothing at all. */
async function silentStreamIsCut() {
  const server = createServer().on("stream", (stream) =>
    stream.on("error", () => {}).respond({ ":status": 200, "content-type": "application/grpc" }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => void server.close());
  const gateway = await startGrpcGateway(`http://127.0.0.1:${server.address().port}`, READ_TIMEOUT);
  await once(grpcClient(gateway, Health).watch({}).resume(), "error");
}

test.skipIf(!HAS_NGINX)("quiet gRPC streams stay open through nginx, and the next payment arrives", async () => {
  const chain = chainWith(4, { 4: { transactions: [[transfer("alice", "bob", "1.500", "rent")]] } });
  const database = await databaseWith(chain, [[1, 3]]);
  const api = await startApi(database, GATEWAY_ENV);
  const gateway = await startGrpcGateway(api.grpcUrl, READ_TIMEOUT);
  const client = grpcClient(gateway, AvailabilityService);
  const streams = [
    client.streamEvents({ account: "bob" }),
    client.streamAccounts({ accounts: ["bob"] }),
    client.streamBlocks({}),
    grpcClient(gateway, Health).watch({}),
  ];
  const [events, accounts, blocks, health] = streams.map(collect);
  await Promise.all(streams.map((stream) => once(stream, "metadata")));
  await silentStreamIsCut();
  expect([events, accounts, blocks, health]).toMatchObject([[], [], [], [{ status: Serving.SERVING }]]);

  await (await openWriter(database, chain)).write(blocksOf(chain, 4, 4));
  await until(() => [events, accounts, blocks].every(({ length }) => length > 0));
  const payment = { event: { amount: "1.500", memo: "rent" } };
  expect([events[0], accounts[0], blocks[0]]).toMatchObject([payment, payment, { block: { height: 4n } }]);
  expect(health).toHaveLength(1);
});
