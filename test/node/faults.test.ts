import { expect, test } from "bun:test";
import * as faults from "../../src/simulator/faults.ts";
import { busyChain, chainWith, cleanContents, curation, startNode, transfer } from "../support/chains.ts";
import { checkpointOf, contentsOf, createDatabase } from "../support/database.ts";
import { startApi, startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const { blocksAsked, rewriteOperations } = faults;

async function expectCleanRun(chain, misbehaviour, env = {}) {
  const database = await createDatabase();
  const node = startNode(chain, misbehaviour);
  const tail = startTail(database, node, env);
  await tail.reach(chain.head, 50_000);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  return { ...tail, node, database };
}

/** Misbehaves on the requests for operations whose number `when` picks. */
function sometimes(when, misbehaviour) {
  let requests = 0;
  return (exchange) => (blocksAsked(exchange).length > 0 && when(++requests) ? misbehaviour(exchange) : undefined);
}

test.each([2, 3])("blocks that come %d times are reduced to the true ones, with a warning", async (times) => {
  const twins = [transfer("alice", "bob"), transfer("alice", "bob")];
  const chain = chainWith(9, { 5: { transactions: [twins, twins], virtual: [curation("alice"), curation("alice")] } });
  const whole = (operations) => Array.from({ length: times }, () => operations).flat();
  for (const repeat of [(operations) => faults.doubled(operations, times), whole]) {
    const { logged, node, database } = await expectCleanRun(chain, rewriteOperations(repeat));
    expect((await contentsOf(database)).events).toHaveLength(10);
    expect(logged(new RegExp(`${node.url} sent doubled`))[0].level).toBe(40);
  }
});

test("an irreversible block that the node does not have yet is waited for, and stored once", async () => {
  const chain = chainWith(105, { 100: { transactions: [[transfer("alice", "bob")]] } });
  const database = await createDatabase();
  let refusals = 0;
  let available = false;
  const withhold = (operations, block) => (block === 100 && !available && ++refusals ? [] : operations);
  const tail = startTail(database, startNode(chain, rewriteOperations(withhold)));
  await until(() => refusals >= 3);
  expect(await checkpointOf(database)).toBe(99);
  expect(tail.logged(/does not have block 100.*history plugin/)).toHaveLength(1);
  available = true;
  await tail.reach(105);
  expect((await contentsOf(database)).events).toHaveLength(2);
});

test.each([
  ["no virtual operations", rewriteOperations((operations) => operations.filter((op) => op.virtual_op === 0))],
  ["error -32603", faults.rpcError(-32603)],
  ["one failed member", faults.lastMemberFails],
  ["an HTML page", faults.htmlPage],
  ["a cut body", faults.cutBody],
  ["HTTP 429", faults.httpStatus(429)],
  ["HTTP 502", faults.httpStatus(502)],
  ["the wrong blocks", faults.wrongBlock],
  ["a body that never ends", faults.stuckBody],
  ["replies in reverse order", (exchange) => exchange.respond(exchange.replies().reverse())],
])("replies with %s amid good ones give the rows of a clean run", async (_, misbehaviour) => {
  const firstAndThird = sometimes((request) => request === 1 || request === 3, misbehaviour);
  await expectCleanRun(busyChain(250), firstAndThird, { BLURT_RPC_TIMEOUT_MS: "500" });
});

test("a reply without end is dropped at the size cap", async () => {
  const once = sometimes((request) => request === 1, faults.endlessBody);
  const { logged } = await expectCleanRun(busyChain(20), once, { BLURT_RPC_TIMEOUT_MS: "40000" });
  expect(logged(/more than 96 MiB/)).toHaveLength(1);
});

test.each([
  ["HTTP 406", 1, faults.httpStatus(406)],
  ["HTTP 413", 30, faults.httpStatus(413)],
  ["error 1600", 50, faults.rpcError(1600)],
])("a node that refuses batches with %s is asked within its limit from then on", async (_, max, refusal) => {
  const refusedAt = [];
  const refuse = (exchange) => {
    refusedAt.push(blocksAsked(exchange)[0]);
    return refusal(exchange);
  };
  // It counts the tail's refused requests, and the ledger learns the limit for itself.
  await expectCleanRun(busyChain(300), faults.batchLimit(max, refuse), { LEDGER_ENABLED: "false" });
  expect(new Set(refusedAt)).toEqual(new Set([1]));
});

test("a block of 70,000 rewards that outlasts the deadline lands whole", async () => {
  const virtual = Array.from({ length: 70_000 }, (_, index) => curation(`user-${index % 500}`));
  const chain = chainWith(60, { 30: { virtual } });
  const sizes = [];
  const slow = async (exchange) => {
    if (!blocksAsked(exchange).includes(30)) return undefined;
    sizes.push(exchange.calls.length);
    await Bun.sleep(900);
    return exchange.request.signal.aborted ? new Response() : undefined;
  };
  const database = await createDatabase();
  await startTail(database, startNode(chain, slow), { BLURT_RPC_TIMEOUT_MS: "200" }).reach(60, 50_000);
  expect(sizes.at(-1)).toBeLessThan(sizes[0]);
  const [stored] = await database.sql`select count(*)::integer, sum(vesting_amount) from wallet_events`;
  expect(stored).toEqual({ count: 70_000, sum: "0.070000" });
});

test.each([
  ["once", undefined],
  ["doubled", rewriteOperations((operations) => faults.doubled(operations))],
])("a block whose virtual operations' numbers wrap, sent %s, keeps its identical rewards", async (_, misbehaviour) => {
  const virtual = Array.from({ length: 66_000 }, () => curation("alice"));
  const chain = chainWith(3, { 2: { transactions: [[transfer("ann", "bob")]], virtual } });
  const database = await createDatabase();
  await startTail(database, startNode(chain, misbehaviour), { BLURT_RPC_TIMEOUT_MS: "50000" }).reach(3, 50_000);
  const [stored] = await database.sql`
    select count(*)::integer, count(trx_id)::integer as signed, max(virtual_op),
      (count(*) filter (where virtual_op = 0))::integer as zeros
    from wallet_events where account = 'alice'`;
  expect(stored).toEqual({ count: 66_000, signed: 0, max: 65_535, zeros: 1 });
});

test("a byte that is not UTF-8 in an ignored operation harms nothing", async () => {
  const custom = ["custom_json", { id: "BAD", json: "{}" }];
  const chain = chainWith(3, { 2: { transactions: [[custom], [transfer("alice", "bob", "1.000", "é🚀")]] } });
  await expectCleanRun(chain, async (exchange) => {
    const bytes = Buffer.from(await exchange.respond(exchange.replies()).bytes());
    if (bytes.includes("BAD")) bytes.set([0x41, 0xff, 0xe2], bytes.indexOf("BAD"));
    return new Response(bytes);
  });
});

test("a fail-over to a node with one more kind of virtual operation changes no event or cursor", async () => {
  const chain = busyChain(300);
  const dying = startNode(chain, (exchange) =>
    blocksAsked(exchange)[0] > 100 ? faults.httpStatus(503)(exchange) : undefined,
  );
  const addFee = (operations) =>
    operations.flatMap((applied) => {
      const shifted = { ...applied, virtual_op: applied.virtual_op && applied.virtual_op + 1 };
      return applied.virtual_op === 1 ? [{ ...applied, op: ["fee_pay", {}] }, shifted] : [shifted];
    });
  const database = await createDatabase();
  await startTail(database, [dying, startNode(chain, rewriteOperations(addFee))]).reach(300);
  const unnumbered = ({ events, ...rest }) => ({ ...rest, events: events.map((row) => ({ ...row, virtual_op: 0 })) });
  const [stored, clean] = [await contentsOf(database), await cleanContents(chain)];
  expect(stored).not.toEqual(clean);
  expect(unnumbered(stored)).toEqual(unnumbered(clean));
  const paged = await (await startApi(database)).history({ account: "user-1", limit: 7 });
  const places = (events) => events.map((event) => [event.block_num, event.block_seq]);
  expect(places(paged.reverse())).toEqual(places(clean.events.filter((event) => event.account === "user-1")));
});

test("a node that filters signed operations is not believed", async () => {
  const database = await createDatabase();
  const noTransfers = rewriteOperations((operations) => operations.filter(({ op }) => op[0] !== "transfer"));
  const node = startNode(busyChain(50), noTransfers);
  const tail = startTail(database, node);
  await until(() => tail.logged(/filters or misfiles/).length > 0);
  expect(await checkpointOf(database)).toBe(0);
  node.misbehaviour = undefined;
  await tail.reach(50);
  expect(await contentsOf(database)).toEqual(await cleanContents(node.chain));
});

test("an operation that cannot be decoded stops the tail at its block, and its memo stays out of the log", async () => {
  const database = await createDatabase();
  const chain = chainWith(9, { 5: { transactions: [[transfer("alice", "bob", "1.5", "private words")]] } });
  const tail = startTail(database, startNode(chain));
  await until(() => tail.logged(/block 5: cannot decode transfer: field "amount"/).length > 0);
  await tail.reach(4);
  await Bun.sleep(300);
  expect(await checkpointOf(database)).toBe(4);
  expect(JSON.stringify(tail.lines)).not.toContain("private words");
});

test("requests carry our User-Agent and the URL's credentials, which no log line does", async () => {
  const seen = new Set();
  let requests = 0;
  const node = startNode(busyChain(5), ({ request }) => {
    seen.add(`${request.headers.get("user-agent")} ${request.headers.get("authorization")}`);
    const error = { code: -32000, message: `bad key in ${request.url} for operator:s3cr@t` };
    return ++requests === 1 ? Response.json({ error }) : undefined;
  });
  const url = `${node.url.replace("//", "//operator:s3cr%40t@")}/path-key?key=query-key`;
  const tail = startTail(await createDatabase(), { url });
  await tail.reach(5);
  expect([...seen]).toEqual([expect.stringMatching(`^blurt-wallet-indexer/.* Basic ${btoa("operator:s3cr@t")}$`)]);
  expect(tail.logged(/bad key/)).toHaveLength(1);
  expect(JSON.stringify(tail.lines)).not.toMatch(/s3cr|path-key|query-key/);
});
