import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { BenchCluster } from "../support/cluster.ts";
import { peakMemoryOf, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { post } from "../support/rpc.ts";
import { spreadChain, storeChain } from "../support/whale.ts";

const PARAMS = { account: "whale", limit: 200 };
const CONNECTIONS = 900;

/** As fast as so many clients can ask, one request after another. */
async function saturate(url: string, params: object, seconds: number): Promise<{ rate: number; p99: number }> {
  const times: number[] = [];
  const end = performance.now() + seconds * 1000;
  const client = async (): Promise<void> => {
    while (performance.now() < end) {
      const startedAt = performance.now();
      if ((await post(url, "get_wallet_history", params)).error) throw new Error("refused below the in-flight cap");
      times.push(performance.now() - startedAt);
    }
  };
  await Promise.all(Array.from({ length: 16 }, client));
  return { rate: times.length / seconds, p99: percentile(times, 0.99) };
}

/** At a fixed rate, whatever comes back. Plain sockets, because fetch would take the cores that the server needs. */
async function flood(url: string, rate: number, seconds: number) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "wallet_history.get_wallet_history", params: PARAMS });
  const request = `POST / HTTP/1.1\r\nhost: bench\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const counts = { sent: 0, answered: 0, busy: 0, other: 0 };
  const times: number[] = [];
  const sentAt = new Map<Socket, number>();
  const idle: Socket[] = [];
  for (let opened = 0; opened < CONNECTIONS; opened++) {
    const socket = connect(Number(new URL(url).port), "127.0.0.1");
    let ending = "";
    socket.on("data", (chunk: Buffer) => {
      ending = (ending + chunk.toString("latin1", Math.max(0, chunk.length - 100))).slice(-100);
      if (!ending.endsWith('"id":1}')) return;
      const outcome = ending.includes("indexed_block")
        ? "answered"
        : ending.includes('-32603,"message":"server busy"')
          ? "busy"
          : "other";
      counts[outcome]++;
      if (outcome === "answered") times.push(performance.now() - sentAt.get(socket));
      idle.push(socket);
    });
    await once(socket, "connect");
    idle.push(socket);
  }
  const startedAt = performance.now();
  while (performance.now() - startedAt < seconds * 1000) {
    for (; counts.sent < ((performance.now() - startedAt) / 1000) * rate && idle.length > 0; counts.sent++) {
      const socket = idle.shift();
      sentAt.set(socket, performance.now());
      socket.write(request);
    }
    await Bun.sleep(1);
  }
  const endedAt = performance.now();
  while (idle.length < CONNECTIONS) await Bun.sleep(1);
  for (const socket of idle) socket.destroy();
  return { ...counts, endedAt, p99: percentile(times, 0.99) };
}

export async function overload(cluster: BenchCluster): Promise<void> {
  heading("The API on one thread: at its capacity, then at ten times that");
  await using database = await cluster.createDatabase();
  await storeChain(database, spreadChain({ whale: 20_000 }));
  await using api = await startApi(database.env);
  await saturate(api.url, PARAMS, 1);
  const usual = await saturate(api.url, { account: "whale" }, 3);
  figure("capacity, pages of 50", usual.rate, "requests/s");
  figure("p99 with 16 clients", usual.p99, "ms");
  const capacity = await saturate(api.url, PARAMS, 3);
  figure("capacity, pages of 200", capacity.rate, "requests/s");

  // A little more than ten times is aimed at, since the sender shares the cores.
  await flood(api.url, capacity.rate * 10.5, 5);
  const memoryEarly = peakMemoryOf(api.pid);
  const flooded = await flood(api.url, capacity.rate * 10.5, 15);
  if (flooded.other > 0) throw new Error(`${flooded.other} replies were neither a page nor "server busy"`);
  const probe = async (): Promise<boolean> => {
    const startedAt = performance.now();
    return (await post(api.url, "get_wallet_history", PARAMS)).result && performance.now() - startedAt < capacity.p99;
  };
  while (!(await probe()));
  figure("back to normal after", performance.now() - flooded.endedAt, "ms", { atMost: 1000 });
  figure("load offered, against capacity", flooded.sent / 15 / capacity.rate, "×");
  figure("answered meanwhile", flooded.answered / 15, "requests/s");
  figure("their p99", flooded.p99, "ms");
  figure('shed with "server busy"', flooded.busy / 15, "requests/s");
  figure("peak memory after 20 s of it, against after 5 s", peakMemoryOf(api.pid) / memoryEarly, "×", { atMost: 1.2 });
}
