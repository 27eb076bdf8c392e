import { once } from "node:events";
import { connect } from "node:net";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { peakMemoryOf, script, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { storeChain } from "../support/whale.ts";
import type { Sample } from "./bystander.ts";

const [BLOCKS, DEPOSITS_PER_BLOCK] = [3000, 5];
const STREAMS_PER_CLIENT = 8;
const CASES = [
  { streams: 64, deposits: 15_000, memoBytes: 2000 },
  { streams: 64, deposits: 15_000, memoBytes: 10 },
  { streams: 200, deposits: 2000, memoBytes: 10 },
];

/** Streams that all come back at once, as after a restart, beside another wallet. */
export async function catchingUp(cluster: BenchCluster): Promise<void> {
  for (const { streams, deposits, memoBytes } of CASES) {
    heading(`${streams} streams resume ${deposits} deposits back, with memos of ${memoBytes} bytes`);
    const transfer = (to: string, memo: string) => [["transfer", { from: "payer", to, amount: "1.000 BLURT", memo }]];
    const content = (number: number) => ({
      transactions: [
        transfer("user-3", ""),
        ...Array.from({ length: DEPOSITS_PER_BLOCK }, (_, index) =>
          transfer("exchange", `${number} ${index}`.padEnd(memoBytes, "x")),
        ),
      ],
    });
    const chain = new SimulatedChain({ head: BLOCKS, content });
    await using database = await cluster.createDatabase();
    await storeChain(database, chain);
    await using api = await startApi({ ...database.env, WALLET_API_RATE_RPS: "", WALLET_API_TRUST_PROXY: "true" });
    const bystander = Bun.spawn([...script("cost/bystander.ts"), api.url, String(chain.header(BLOCKS).time)], {
      stdin: "pipe",
    });
    await Bun.sleep(1000);
    const startedAt = performance.now();
    const after = BLOCKS - deposits / DEPOSITS_PER_BLOCK;
    await Promise.all(
      Array.from({ length: streams }, (_, index) => readToEnd(api.url, after, Math.floor(index / STREAMS_PER_CLIENT))),
    );
    figure("deposits sent", (streams * deposits) / ((performance.now() - startedAt) / 1000), "/s");
    await bystander.stdin.end();
    const { wallet }: Record<string, Sample[]> = await bystander.stdout.json();
    figure("the API's peak memory", peakMemoryOf(api.pid), "MB", { atMost: 400 });
    figure(
      `another wallet, answered of ${wallet.length}`,
      (100 * wallet.filter(({ ok }) => ok).length) / wallet.length,
      "%",
      { atLeast: 100 },
    );
    figure(
      "another wallet, p99",
      percentile(
        wallet.map(({ ms }) => ms),
        0.99,
      ),
      "ms",
    );
  }
}

async function readToEnd(url: string, after: number, client: number): Promise<void> {
  const body = JSON.stringify({
    accounts: ["exchange", "exchange-cold"],
    opTypes: "transfer",
    lastEventId: String(after),
  });
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(
    `POST /v2/availability/stream/accounts HTTP/1.1\r\nhost: bench\r\nx-forwarded-for: 203.0.113.${client}\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
  );
  const [head] = await once(socket, "data");
  if (!String(head).startsWith("HTTP/1.1 200")) throw new Error(`a stream was refused: ${head}`);
  let end = "";
  for await (const chunk of socket) {
    end = (end + chunk.subarray(-100)).slice(-100);
    if (end.includes(`"completeBlock":${BLOCKS}}`)) return;
  }
  throw new Error("a stream ended early");
}
