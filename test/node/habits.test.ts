import { afterEach, expect, setSystemTime, test } from "bun:test";
import { blockNumbers } from "../../src/events/ranges.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { unitsOf } from "../../src/simulator/books.ts";
import { everyNth, httpStatus } from "../../src/simulator/faults.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { busyChain, laterChain, startNode } from "../support/chains.ts";
import { ask, call, post } from "../support/node-calls.ts";

afterEach(() => setSystemTime());

const range = (first, last) => blockNumbers({ first, last });
const opsOf = (chain, block) => chain.replies(block).operations.map(({ op }) => op);
const liquid = (accounts, name) => unitsOf(accounts[name].balance);
const supplyAt = (chain, block) => unitsOf(chain.stateAt(block).dgp.current_supply);

/** Moves the head, and stops the clock at that moment. */
function moveTo(chain, head) {
  setSystemTime(new Date());
  chain.head = head;
}

const rest = () => setSystemTime(new Date(Date.now() + 3000));

/** How many of 300 readings show each of these states. None may show another. */
function tally(chain, states) {
  const names = Object.keys(chain.stateAt(chain.head).accounts);
  const known = states.map((accounts) => JSON.stringify(names.flatMap((name) => accounts[name] ?? [])));
  const seen = range(1, 300).map(() => known.indexOf(JSON.stringify(chain.accounts(names))));
  expect(seen).not.toContain(-1);
  return states.map((_, index) => seen.filter((found) => found === index).length);
}

/** What the block burnt, from the supply alone, for either of the two weights that a witness may have. */
function burntIn(chain, block) {
  const issue = (supplyAt(chain, block - 1) * 978n) / 105_120_000_000n;
  const shared = (issue * 65n) / 100n + (issue * 15n) / 100n + issue / 10n;
  const growth = supplyAt(chain, block) - supplyAt(chain, block - 1);
  return [1n, 5n].map((weight) => shared + ((issue - shared) * 21n * weight) / 25n - growth);
}

test.each([
  ["likely", 1600],
  ["worst", 1821],
])("the %s recording is replayed with its own genesis file", async (name, head) => {
  const chain = await laterChain(name);
  const genesis = Bun.JSONL.parse(await Bun.file(chain.genesisFile).text());
  expect(chain.head).toBe(head);
  expect(opsOf(chain, 800)).toContainEqual(["hardfork", { hardfork_id: 8 }]);
  expect(liquid(chain.stateAt(0).accounts, "saver")).toBe(
    BigInt(genesis.find((line) => line.name === "saver").balance),
  );
  const { result } = await ask(startNode(chain), "get_accounts", Object.keys(chain.stateAt(head).accounts));
  expect(result).toEqual(Object.values(chain.stateAt(head).accounts));
  const old = result.filter(({ created }) => created === "1970-01-01T00:00:00");
  expect(old.map((account) => account.name)).toEqual(Object.keys(chain.stateAt(0).accounts));
  expect(old.length).toBeLessThan(result.length);
});

test.each([
  [undefined, false],
  ["chainbase", true],
])("with history %p, whether a reversible block is listed is %p", async (history, listed) => {
  const node = startNode(busyChain(30, { reversibleBlocks: 10, history }));
  expect((await ask(node, "get_ops_in_block", 20, false)).result).toEqual(node.chain.replies(20).operations);
  expect((await ask(node, "get_ops_in_block", 21, false)).result.length > 0).toBe(listed);
  expect((await ask(node, "get_block", 21)).result).toEqual(node.chain.replies(21).block);
});

test.each([
  ["the recording", () => ledgerChain()],
  ["likely", () => laterChain("likely")],
  ["a bookkeeping chain", () => bookkeepingChain({ seed: 1, fromGenesis: true, head: 1500 })],
])("%s: with a whole block pending, null holds what it will burn, and its end has not come", async (_, open) => {
  const chain = await open();
  let compared = 0;
  for (const block of range(1, chain.head)) {
    const pending = chain
      .readingsAt(block - 1)
      .slice(1)
      .at(-1);
    if (!pending) continue;
    compared++;
    expect(burntIn(chain, block)).toContain(liquid(pending, "null"));
    const [before, after] = [block - 1, block].map((number) => chain.stateAt(number).accounts);
    const { operations } = chain.replies(block);
    const [signed, virtual] = [true, false].map((wanted) =>
      JSON.stringify(operations.filter(({ virtual_op }) => (virtual_op === 0) === wanted)),
    );
    for (const name of Object.keys(pending).filter((name) => name !== "null" && name !== "blurt.dao")) {
      if (!signed.includes(`"${name}"`)) expect(pending[name]).toEqual(before[name]);
      if (!virtual.includes(`"${name}"`)) expect(pending[name]).toEqual(after[name]);
    }
  }
  expect(compared).toBeGreaterThan(1000);
});

test("before hardfork 4, a pending fee lies with the treasury", async () => {
  const chain = await laterChain("worst");
  const block = range(48, 185).find(
    (number) =>
      opsOf(chain, number)
        .map(([type]) => type)
        .join() === "vote,producer_reward",
  );
  const [[, { voter }]] = opsOf(chain, block);
  const [before, pending] = chain.readingsAt(block - 1);
  const fee = liquid(before, voter) - liquid(pending, voter);
  expect(fee).toBeGreaterThan(0n);
  expect(liquid(pending, "blurt.dao") - liquid(before, "blurt.dao")).toBe(fee);
  expect(liquid(pending, "null")).toBe(0n);
});

test("none, some or all of the next block is pending, until the chain stands still", async () => {
  const [chain, without] = await Promise.all(
    [true, false].map((pending) => bookkeepingChain({ seed: 1, head: 1900, lag: false, pending })),
  );
  const head = range(1800, 1899).find((block) => chain.replies(block + 1).block.transactions.length === 3);
  const states = chain.readingsAt(head);
  expect(states[0]).toEqual(chain.stateAt(head).accounts);
  for (const moved of [chain, without]) moveTo(moved, head);
  expect(tally(chain, states).map((count) => count > 40)).toEqual([true, true, true, true]);
  expect(tally(without, states)).toEqual([300, 0, 0, 0]);
  rest();
  expect(tally(chain, states)).toEqual([300, 0, 0, 0]);
});

test.each([
  [undefined, 30, [70, 130], [0, 1]],
  [{ blocks: 5, share: 0.9, catchesUp: false }, 5, [250, 290], [250, 290]],
  [false, 30, [0, 1], [0, 1]],
])("with lag %j, get_accounts alone may be %d blocks behind", async (lag, blocks, moving, resting) => {
  const chain = await ledgerChain({ lag, pending: false });
  const states = [1000 - blocks, 1000].map((block) => chain.stateAt(block).accounts);
  moveTo(chain, 1000);
  expect(tally(chain, states)[0]).toBeWithin(...moving);
  const reply = await post(startNode(chain), Array(20).fill(call("get_dynamic_global_properties", [])));
  expect((await reply.json()).map(({ result }) => result.time)).toEqual(Array(20).fill(chain.stateAt(1000).dgp.time));
  rest();
  expect(tally(chain, states)[0]).toBeWithin(...resting);
});

test("a bot votes alike in every block, and its next fee is always pending", async () => {
  const chain = await bookkeepingChain({ seed: 1, head: 1900, bot: "judy", lag: false });
  const votes = range(1775, 1900).map((block) => chain.replies(block).block.transactions[0].operations);
  expect(votes).toMatchObject(Array(126).fill([["vote", { ...votes[0][0][1], voter: "judy" }]]));
  const [before, after] = [1899, 1900].map((block) => chain.stateAt(block).accounts);
  const balances = () => new Set(range(1, 50).map(() => chain.accounts(["judy"])[0].balance));
  moveTo(chain, 1899);
  expect(balances()).toEqual(new Set([after.judy.balance]));
  rest();
  expect(balances()).toEqual(new Set([after.judy.balance]));
  expect(unitsOf(chain.accounts(["null"])[0].balance)).toBe(liquid(before, "judy") - liquid(after, "judy"));
  expect(liquid(after, "judy")).toBeLessThan(liquid(before, "judy"));
});

test("after a later hardfork, proposals, votes and the treasury follow its rules", async () => {
  const later = { block: 100, proposalFee: 777_000, voteSurcharge: 123, treasuryPercent: 5 };
  const options = { seed: 1, fromGenesis: true, head: 1000, bot: "judy" };
  const [chain, plain] = await Promise.all([bookkeepingChain({ ...options, later }), bookkeepingChain(options)]);
  const gain = (of, name, block) =>
    liquid(of.stateAt(block).accounts, name) - liquid(of.stateAt(block - 1).accounts, name);
  expect(chain.stateAt(100)).toEqual(plain.stateAt(100));
  expect(opsOf(chain, 100)).toEqual([...opsOf(plain, 100), ["hardfork", { hardfork_id: 8 }]]);
  let proposals = 0;
  for (const block of range(101, 1000)) {
    const made = opsOf(chain, block).filter(([type]) => type === "create_proposal").length;
    const funding = (((supplyAt(chain, block - 1) * 978n) / 105_120_000_000n) * 5n) / 100n;
    expect(gain(chain, "blurt.dao", block)).toBe(funding + BigInt(made * 777_000));
    expect(gain(chain, "judy", block)).toBe(gain(plain, "judy", block) - 123n);
    proposals += made;
  }
  expect(proposals).toBeGreaterThan(5);
});

test("a bot without an account, or a hardfork in a recorded block, is refused", async () => {
  await expect(bookkeepingChain({ seed: 1, bot: "nobody" })).rejects.toThrow("has no account");
  await expect(bookkeepingChain({ seed: 1, later: { block: 1774 } })).rejects.toThrow("a simulated block");
});

test("a node may misbehave on every n-th request", async () => {
  const [node, statuses] = [startNode(busyChain(1), everyNth(3, httpStatus(429))), []];
  while (statuses.length < 6) statuses.push((await post(node, call("get_config", []))).status);
  expect(statuses).toEqual([200, 200, 429, 200, 200, 429]);
});
