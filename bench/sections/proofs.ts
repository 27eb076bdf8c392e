import { backfill } from "../support/backfill.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { checkRows, checkSums } from "../support/digest.ts";
import { command, run, startApi, startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";
import { measureSealing } from "../support/seal.ts";

const BLOCKS = 1_200_000;
const SLOW_NODE = { blocks: 15_000, requestsPerSecond: 10 };

/** Counts the bytes of an API's replies. */
function startMeter(url: string) {
  const meter = { bytes: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const response = await fetch(url + pathname + search);
      const body = await response.bytes();
      meter.bytes += body.length;
      return new Response(body, { status: response.status });
    },
  });
  return Object.assign(meter, { url: server.url.origin, [Symbol.asyncDispose]: () => server.stop(true) });
}

export async function proofs(cluster: BenchCluster): Promise<void> {
  heading(`Sealing and catch-up on ${BLOCKS} blocks of the sparse chain`);
  await using nodes = await startNodes({ chain: "sparse", head: BLOCKS });
  await using source = await cluster.createDatabase();
  const loaded = await backfill(source, nodes, BLOCKS);
  const key = await measureSealing(source, loaded, "sparse");
  // With the default rate limit.
  await using peer = await startApi({ ...source.env, WALLET_API_RATE_RPS: "" });

  await using meter = startMeter(peer.url);
  await using copy = await cluster.createDatabase();
  const caughtUp = await run(command("catchup"), {
    ...copy.env,
    CATCHUP_PEER_URLS: meter.url,
    PROOF_TRUSTED_KEYS: key,
  });
  await Promise.all([checkRows(copy.sql, "wallet_events", await nodes.expected(BLOCKS)), checkSums(copy.sql)]);
  await using slowNode = await startNodes({ chain: "sparse", head: SLOW_NODE.blocks, ...SLOW_NODE });
  await using slowCopy = await cluster.createDatabase();
  const slowRate = SLOW_NODE.blocks / (await backfill(slowCopy, slowNode, SLOW_NODE.blocks)).seconds;
  figure("catch-up", BLOCKS / caughtUp.seconds, "blocks/s");
  figure("backfill from a node that allows 10 requests a second", slowRate, "blocks/s");
  figure("catch-up against that", BLOCKS / caughtUp.seconds / slowRate, "×");
  figure(
    "catch-up's bytes against the backfill's",
    (100 * meter.bytes) / Number(/"bytes":(\d+)/.exec(loaded.stdout)[1]),
    "%",
    { atMost: 15 },
  );

  const sizes: number[] = [];
  for (let rank = 1; rank < 20_000; rank = Math.ceil(rank * 1.3)) {
    const { items, ...proof } = await (await fetch(`${peer.url}/v2/light-client/history?account=user-${rank}`)).json();
    if (!proof.checkpoint) throw new Error(`no proof for user-${rank}: ${JSON.stringify(proof)}`);
    sizes.push(JSON.stringify(proof).length);
    await Bun.sleep(100);
  }
  figure(`a page's proof, the largest of ${sizes.length} accounts`, Math.max(...sizes), "B", { atMost: 2000 });
  await run(command("verify", "user-40", "--url", peer.url, "--accept-change"), {
    PROOF_TRUSTED_KEYS: key,
    WALLET_DATA_DIR: source.socketDirectory,
  });
}
