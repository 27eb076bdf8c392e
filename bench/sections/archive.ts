import { join } from "node:path";
import { publicKeyOf } from "../../src/proofs/checkpoint.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import { BATCH_BLOCKS } from "../contenders/plain-fetch.ts";
import { blurtdSeconds } from "../node/costs.ts";
import { CHAINS } from "../support/chains.ts";
import type { BenchCluster, BenchDatabase } from "../support/cluster.ts";
import { checkRows, checkSums } from "../support/digest.ts";
import { genesisFile } from "../support/ledger.ts";
import { command, type Nodes, run, script, startApi, startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";
import { startUntilReady, temporaryDirectory } from "../support/start.ts";

// Whole segments, since an archive holds no others.
const BLOCKS = { mainnet: 4_000_800, dense: 40_800 };
const GENESIS_ACCOUNTS = 1_300_000;

export async function archiveReady(cluster: BenchCluster): Promise<void> {
  const blocks = BLOCKS.mainnet;
  heading(`From an archive to ready: ${blocks} mainnet-like blocks, ${GENESIS_ACCOUNTS} accounts in the genesis file`);
  await using nodes = await startNodes({ chain: "charged", head: blocks, onDemand: true });
  using genesis = await genesisFile(GENESIS_ACCOUNTS);
  using written = await writeArchive(cluster, nodes, blocks, { LEDGER_GENESIS_FILE: genesis.path });
  const nodeSeconds = blurtdSeconds(blocks, await nodes.countWithTransactions(blocks), BATCH_BLOCKS);
  const { seconds, peakMegabytes, proofBytes } = await medianOfRounds(async () => {
    await using database = await cluster.createDatabase({ migrated: false });
    const found = await startUntilReady(database, blocks, written.env);
    await checkRows(database.sql, "wallet_events", await nodes.expected(blocks));
    return { ...found, proofBytes: await largestBalanceProof(database) };
  });
  figure("the pace of a node with blurtd's costs", blocks / nodeSeconds, "blocks/s");
  figure("from an archive to ready", blocks / seconds, "blocks/s");
  figure("from an archive, against the node's pace", nodeSeconds / seconds, "×", { atLeast: 3 });
  figure("peak memory from an archive, with the API", peakMegabytes, "MB", { atMost: 800 });
  figure("the largest proof of balances, without its statement", proofBytes, "B", { atMost: 3000 });
}

/** As JSON, among accounts that have moved, that have not, and that do not exist. */
async function largestBalanceProof(database: BenchDatabase): Promise<number> {
  await using api = await startApi(database.env);
  let largest = 0;
  for (let rank = 1; rank <= 500; rank++) {
    for (const account of [accountName(rank), accountName(2500 * rank), `nobody-${rank}x`]) {
      const response = await fetch(`${api.url}/v2/light-client/balances?account=${account}`);
      const { moved, genesis } = await response.json();
      if (!moved) throw new Error(`no proof for ${account}`);
      largest = Math.max(largest, JSON.stringify({ moved, genesis }).length);
    }
  }
  return largest;
}

export async function archiveEvents(cluster: BenchCluster): Promise<void> {
  const blocks = BLOCKS.dense;
  await using nodes = await startNodes({ chain: "dense", head: blocks });
  const expected = await nodes.expected(blocks);
  heading(`Events from an archive of the dense chain: ${blocks} blocks, ${expected.events} events`);
  using written = await writeArchive(cluster, nodes, blocks);
  const found = await medianOfRounds(async () => {
    await using database = await cluster.createDatabase();
    const ours = await run(command("catchup"), { ...database.env, ...written.env, LEDGER_ENABLED: "false" });
    await Promise.all([checkRows(database.sql, "wallet_events", expected), checkSums(database.sql)]);
    await using plain = await cluster.createDatabase({ migrated: false });
    const env = { ...plain.env, NODE_URL: nodes.url, BLOCKS: blocks, SHARD_SIZE: CHAINS.dense.shardSize };
    const baseline = (await run(script("contenders/baseline.ts"), env)).seconds;
    await checkRows(plain.sql, "events", expected);
    return { ours: ours.seconds, baseline, ratio: baseline / ours.seconds, megabytes: ours.peakMegabytes };
  });
  figure("checked and stored from an archive", expected.events / found.ours, "events/s");
  figure("baseline", expected.events / found.baseline, "events/s");
  figure("from an archive, against the baseline", found.ratio, "×", { atLeast: 6 });
  figure("peak memory from an archive, dense", found.megabytes, "MB", { atMost: 800 });
}

/** Makes a database ready from the nodes, and writes its archive. `env` is all that a reader needs. */
async function writeArchive(cluster: BenchCluster, nodes: Nodes, blocks: number, more: Record<string, string> = {}) {
  const directory = temporaryDirectory();
  await using source = await cluster.createDatabase();
  await startUntilReady(source, blocks, {
    BLURT_RPC_URL: nodes.url,
    PROOF_KEY_FILE: join(directory.path, "key"),
    ...more,
  });
  return { ...directory, env: await archiveOf(source, directory.path, blocks) };
}

/** The directory holds the signing key, as `key`. Returns all that a reader needs. */
export async function archiveOf(
  source: BenchDatabase,
  directory: string,
  blocks: number,
): Promise<Record<string, string>> {
  const [keyFile, output] = [join(directory, "key"), join(directory, "archive")];
  const written = await run(command("archive", "--output", output), { ...source.env, PROOF_KEY_FILE: keyFile });
  let bytes = 0;
  for (const path of new Bun.Glob("**").scanSync({ cwd: output, absolute: true })) bytes += Bun.file(path).size;
  figure("writing the archive", written.seconds, "s");
  figure("its peak memory", written.peakMegabytes, "MB");
  figure("the archive", bytes / 1e6, "MB");
  figure(`the archive against the database, ${blocks} blocks`, (100 * bytes) / (await source.bytes()), "%", {
    atMost: 25,
  });
  const key = publicKeyOf((await Bun.file(keyFile).text()).trim());
  return { CATCHUP_PEER_URLS: Bun.pathToFileURL(output).href, PROOF_TRUSTED_KEYS: key };
}
