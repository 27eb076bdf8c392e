import { fileURLToPath } from "node:url";
import { decodeOperations } from "../../src/events/decode.ts";
import { productionOf } from "../../src/events/production.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { loadRecording } from "../../src/simulator/recording.ts";
import { trafficContent } from "../../src/simulator/traffic.ts";
import { bindChain } from "../../src/store/coverage.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import { afterTest, disposeAfterTest } from "./cleanup.ts";
import { contentsOf, createDatabase } from "./database.ts";
import { withIds } from "./oracle.ts";

export const fixture = (path) => new URL(`../fixtures/${path}`, import.meta.url);

export async function recordedChain(operationsFile = undefined) {
  const recording = await loadRecording(operationsFile);
  return new SimulatedChain({ recording, head: recording.length });
}

/** "likely" or "worst": recorded from a blurtd that was patched with guesses at the rules after hardfork 7. */
export function laterChain(name, options = {}) {
  return ledgerChain({ directory: fileURLToPath(fixture(`later/${name}`)), ...options });
}

export function busyChain(head, options = {}) {
  const traffic = { seed: options.seed ?? 1, accounts: 12, walletOperations: 3, otherOperations: 1, postBytes: 50 };
  return new SimulatedChain({ head, content: trafficContent(traffic), ...options });
}

/** A chain that is empty but for the blocks named. */
export function chainWith(head, contents, options = {}) {
  return new SimulatedChain({ head, content: (number) => contents[number] ?? {}, ...options });
}

export function startNode(chain, misbehaviour = undefined, port = 0) {
  return Object.assign(disposeAfterTest(new SimulatedNode(chain, port)), { misbehaviour });
}

export const transfer = (from, to, amount = "1.000", memo = "") => [
  "transfer",
  { from, to, amount: `${amount} BLURT`, memo },
];

export const curation = (curator, reward = "0.000001") => [
  "curation_reward",
  { curator, reward: `${reward} VESTS`, comment_author: "bob", comment_permlink: "a-post" },
];

export function blocksOf(chain, first = 1, last = chain.head) {
  return blockNumbers({ first, last }).map((number) => ({
    number,
    time: chain.header(number).time,
    events: decodeOperations(chain.replies(number).operations),
    production: productionOf(chain.replies(number).operations),
  }));
}

export async function openWriter(database, chain, timeoutMs = 30_000) {
  const session = new Session(database.writer, timeoutMs);
  afterTest(() => session.close());
  await bindChain(database.sql, chain.chainId);
  return new BlockWriter(session, chain.chainId);
}

/** A database that holds the chain, or these [first, last] ranges of it, written with no node in between. */
export async function databaseWith(chain, ranges = [[1, chain.head]]) {
  const database = await createDatabase();
  const writer = await openWriter(database, chain);
  for (const [first, last] of ranges) await writer.write(blocksOf(chain, first, last));
  return database;
}

export async function cleanContents(chain, last = chain.head) {
  return contentsOf(await databaseWith(chain, [[1, last]]));
}

/** Oldest first, with their ids. */
export function eventsWithIds(chain, first = 1, last = chain.head) {
  return blocksOf(chain, first, last).flatMap(({ events }) => withIds(events.toReversed()).reverse());
}
