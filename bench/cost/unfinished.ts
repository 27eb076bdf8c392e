import { connect as connectHttp2 } from "node:http2";
import { connect, type Socket } from "node:net";
import { startBothApis } from "../reads/api.ts";
import { TRANSPORTS } from "../reads/transports.ts";
import { peakMemoryOf } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { grpcFrame, grpcHeaders } from "./raw-grpc.ts";

const [REQUESTS, CALLS_PER_CONNECTION, SENT_BYTES, ANNOUNCED_BYTES] = [11_000, 100, 60_000, 64_000];
const [HOLD_MS, ASK_EVERY_MS] = [2000, 250];
const PART = grpcFrame(Buffer.alloc(ANNOUNCED_BYTES)).subarray(0, SENT_BYTES);

type Api = Awaited<ReturnType<typeof startBothApis>>;
/** Sends a hundred requests, all but their ends. */
type Flood = (api: Api, open: (url: string) => Socket) => void;

// The server may cut such a client off.
const dropped = (): void => {};

const overGrpc =
  (path: string, part = PART): Flood =>
  ({ grpcUrl }, open) => {
    const session = connectHttp2(grpcUrl, { createConnection: () => open(grpcUrl) }).on("error", dropped);
    for (let call = 0; call < CALLS_PER_CONNECTION; call++)
      session.request(grpcHeaders(path)).on("error", dropped).write(part);
  };

const overHttp =
  (path: string): Flood =>
  ({ url }, open) => {
    for (let call = 0; call < CALLS_PER_CONNECTION; call++) {
      const socket = open(url).resume();
      socket.write(`POST ${path} HTTP/1.1\r\nhost: bench\r\ncontent-length: ${ANNOUNCED_BYTES}\r\n\r\n`);
      socket.write(PART);
    }
  };

const HISTORY = "/wallet.v2.WalletService/GetHistory";
const CASES: [name: string, flood: Flood, clients: number][] = [
  ["gRPC, one client", overGrpc(HISTORY), 1],
  ["gRPC, 110 clients", overGrpc(HISTORY), 110],
  ["gRPC, as empty messages", overGrpc(HISTORY, Buffer.alloc(SENT_BYTES)), 1],
  ["gRPC, an unknown method", overGrpc("/no.Such/Method"), 1],
  ["JSON-RPC, one client", overHttp("/"), 1],
  ["REST, 11,000 clients", overHttp("/v2/availability/block-ranges"), REQUESTS],
];

/** Each case has an API of its own, so that the peak is its own too. */
export async function unfinishedRequests(env: Record<string, string | number>): Promise<void> {
  heading(`${REQUESTS} requests that send ${SENT_BYTES / 1000} kB each, and never their end`);
  for (const [name, flood, clients] of CASES) {
    await using api = await startBothApis(env);
    const sockets: Socket[] = [];
    const open = (url: string): Socket => {
      const client = sockets.length % clients;
      const localAddress = `127.1.${Math.floor(client / 250)}.${1 + (client % 250)}`;
      sockets.push(connect({ host: "127.0.0.1", port: Number(new URL(url).port), localAddress }).on("error", dropped));
      return sockets.at(-1);
    };
    const over = new AbortController();
    const asking = Promise.all([
      askUntil(over.signal, "JSON-RPC", api.url),
      askUntil(over.signal, "gRPC", api.grpcUrl),
    ]);
    for (let sent = 0; sent < REQUESTS; sent += CALLS_PER_CONNECTION) {
      flood(api, open);
      await Bun.sleep(10);
    }
    await Bun.sleep(HOLD_MS);
    over.abort();
    const samples = (await asking).flat();
    figure(`${name}: the API's peak memory`, peakMemoryOf(api.pid), "MB", { atMost: 400 });
    const answered = (100 * samples.filter(({ ok }) => ok).length) / samples.length;
    figure(`  another wallet, answered of ${samples.length}`, answered, "%", { atLeast: 100 });
    const times = samples.map(({ ms }) => ms);
    figure("  another wallet, slowest", percentile(times, 1), "ms");
    for (const socket of sockets) socket.destroy();
  }
}

/** Another wallet, within its rate. */
async function askUntil(over: AbortSignal, transport: keyof typeof TRANSPORTS, url: string) {
  const { open, encode, decode } = TRANSPORTS[transport];
  const connection = await open(url);
  const samples: { ok: boolean; ms: number }[] = [];
  while (!over.aborted) {
    const startedAt = performance.now();
    const ok = await connection
      .ask(encode("get_wallet_history", { account: "user-3" }))
      .then((pieces) => decode(Buffer.concat(pieces)).items.length > 0)
      .catch(() => false);
    samples.push({ ok, ms: performance.now() - startedAt });
    await Bun.sleep(ASK_EVERY_MS);
  }
  connection.close();
  return samples;
}
