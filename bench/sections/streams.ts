import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { decodeOperations } from "../../src/events/decode.ts";
import { bindChain } from "../../src/store/coverage.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import { benchChain } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";

const [STREAMS, BLOCKS] = [1000, 40];

export async function streams(cluster: BenchCluster): Promise<void> {
  heading(`${STREAMS} streams of every block of the dense chain`);
  const chain = benchChain("dense", BLOCKS + 1);
  await using database = await cluster.createDatabase();
  await using session = new Session(database.writer, 0);
  const writer = new BlockWriter(session, await bindChain(database.sql, chain.chainId));
  const write = (number: number) =>
    writer.write([
      { number, time: chain.header(number).time, events: decodeOperations(chain.replies(number).operations) },
    ]);
  await write(1);
  const delays: number[] = [];
  {
    await using api = await startApi({ ...database.env, WALLET_API_MAX_STREAMS_PER_CLIENT: 0 });
    let current = { marker: Buffer.from("none"), since: 0 };
    const sockets: Socket[] = [];
    for (let opened = 0; opened < STREAMS; opened++) {
      const socket = connect(Number(new URL(api.url).port), "127.0.0.1");
      socket.write("GET /v2/availability/stream/blocks HTTP/1.1\r\nhost: bench\r\n\r\n");
      await once(socket, "data");
      sockets.push(
        socket.on(
          "data",
          (chunk: Buffer) => chunk.includes(current.marker) && delays.push(performance.now() - current.since),
        ),
      );
    }
    for (let number = 2; number <= BLOCKS + 1; number++) {
      await Bun.sleep(150);
      // From before the write, so the commit's own time counts against us.
      current = { marker: Buffer.from(`id: ${number}\n`), since: performance.now() };
      await write(number);
      while (delays.length < STREAMS * (number - 1)) {
        if (performance.now() - current.since > 10_000) throw new Error(`block ${number} did not reach every stream`);
        await Bun.sleep(5);
      }
    }
    for (const socket of sockets) socket.destroy();
  }
  if (delays.length !== STREAMS * BLOCKS) throw new Error("a block came twice");
  await session.close();
  // A backend reports its counts as it exits. The writer scans this table once for each row that it writes.
  await Bun.sleep(500);
  const [{ reads }] =
    await database.sql`select (idx_scan - n_tup_ins - n_tup_upd)::integer as reads from pg_stat_user_tables where relname = 'block_streams'`;
  figure("reads of a block's events, by PostgreSQL's count", reads / chain.head, "per block", { atMost: 1 });
  figure("commit to client, p50", percentile(delays, 0.5), "ms", { atMost: 50 });
  figure("commit to client, p99", percentile(delays, 0.99), "ms");
}
