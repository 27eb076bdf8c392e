import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { HistoryChangedError, HistoryVerifier, ProofError } from "../../src/client/index.ts";
import { identifier } from "../../src/proofs/event-ids.ts";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { blocksOf, busyChain, openWriter, recordedChain } from "../support/chains.ts";
import { runCommand } from "../support/commands.ts";
import { seal, startLiar, startOperator } from "../support/operators.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS, totalsOf } from "../support/oracle.ts";
import { freePort, rejection } from "../support/tools.ts";
import { rest } from "../support/v2.ts";
import { verdicts } from "../web/site.ts";

const chain = busyChain(610);
const verifierOf = (operators, options = {}) =>
  new HistoryVerifier({
    urls: operators.map(({ url }) => url),
    trustedKeys: operators.flatMap(({ key }) => key ?? []),
    ...options,
  });
const readAll = async (verifier, account = "user-1") => Array.fromAsync((await verifier.account(account)).events());

test("every recorded account verifies, with true totals, and later events are marked", async () => {
  const operator = await startOperator(await recordedChain(), {
    env: { PROOF_SEGMENT_BLOCKS: "100", WALLET_API_MAX_LIMIT: "7" },
  });
  for (const account of [...RECORDED_ACCOUNTS, "nobody"]) {
    const verified = await verifierOf([operator]).account(account);
    const events = await operator.history({ account, op_types: ALL_TYPES });
    expect(await Array.fromAsync(verified.events())).toEqual(
      events.map(identifier()).map((event) => ({ ...event, verified: event.block_num <= 300 })),
    );
    expect(verified).toMatchObject({
      totals: totalsOf(events.filter((event) => event.block_num <= 300)),
      signers: [operator.key],
      stale: true,
    });
  }
});

const flip = (text) => `${text[0] === "a" ? "b" : "a"}${text.slice(1)}`;
const PROVED_FIELDS =
  "account role opType blockNum blockSeq trxId opInTrx timestamp amount vestingAmount counterparty memo author permlink requestId".split(
    " ",
  );
const onPage = (change) => (reply, path, n) =>
  path.endsWith("light-client/history") && change(reply, n % reply.items.length, n);
const onProof = (change) => (reply, path, n) => path.endsWith("account-path") && change(reply.proof, n);
const onPath = (change) =>
  onProof((proof, n) => {
    const hashes = Buffer.from(proof.path, "base64").toString("hex").match(/.{64}/g);
    proof.path = Buffer.from(change(hashes, n % hashes.length).join(""), "hex").toString("base64");
  });

const LIES = {
  "a changed event": onPage(({ items }, at, n) => {
    const field = PROVED_FIELDS[n % PROVED_FIELDS.length];
    items[at][field] = typeof items[at][field] === "string" ? flip(items[at][field]) : (items[at][field] ?? 0) + 1;
  }),
  "a dropped event": onPage(({ items }, at) => items.splice(at, 1)),
  "an added event": onPage(({ items }, at) => items.splice(at, 0, items[at])),
  "reordered events": onPage(({ items }, at) => items.splice(at === 0 ? 1 : 0, 0, ...items.splice(at, 1))),
  "a cut-off history": onPage((reply) => Object.assign(reply, { previousHash: "0".repeat(64), nextCursor: undefined })),
  "an empty page": onPage((reply) => reply.items.splice(0)),
  "a changed link": onPage((reply) => Object.assign(reply, { previousHash: flip(reply.previousHash) })),
  "a changed total": onProof(({ state }, n) => state.rewards.splice(n % 12, 1, `${state.rewards[n % 12]}1`)),
  "a changed count": onProof(({ state }) => state.eventCount++),
  "a denied account": onProof((proof) => delete proof.state),
  "a changed sibling": onPath((hashes, at) => hashes.with(at, flip(hashes[at]))),
  "a dropped sibling": onPath((hashes, at) => hashes.toSpliced(at, 1)),
  "an added sibling": onPath((hashes, at) => hashes.toSpliced(at, 0, hashes[at])),
  "reordered siblings": onPath((hashes) => hashes.reverse()),
  "a changed checkpoint": (reply, path, n) => {
    const field = Object.keys(reply)[n % 9];
    if (path.endsWith("signature/block"))
      reply[field] = /^\d{1,9}$/.test(reply[field]) ? Number(reply[field]) + 20 : flip(reply[field]);
  },
};

test("any change to an event, a proof or a checkpoint is refused, on whichever page", async () => {
  const operator = await startOperator(chain);
  let lie = () => {};
  const liar = startLiar(operator, (reply, path, query) => void lie(reply, path, query));
  const verifier = () => verifierOf([liar], { trustedKeys: [operator.key] });
  expect((await readAll(verifier())).length).toBeGreaterThan(400);
  for (const [name, tell] of Object.entries(LIES)) {
    await fc.assert(
      fc.asyncProperty(fc.nat(), async (n) => {
        // A middle page, or the first.
        const isTarget = (query) => query.has("cursor") === (n % 2 === 0);
        lie = (reply, path, query) =>
          (!path.endsWith("light-client/history") || isTarget(query)) && tell(reply, path, n);
        expect([name, await rejection(readAll(verifier()))]).toEqual([name, expect.any(ProofError)]);
      }),
      { numRuns: name.includes("changed") ? 25 : 6 },
    );
  }
});

test("another account's proof, another chain's checkpoint and an untrusted key are refused", async () => {
  const [operator, stranger] = [await startOperator(chain), await startOperator(chain)];
  const swapped = startLiar(operator, (_, path, query) =>
    query.has("account") ? rest(operator, `${path.slice(4)}?account=user-2&height=600`) : undefined,
  );
  expect((await rejection(readAll(verifierOf([swapped], { trustedKeys: [operator.key] })))).message).toContain(
    "not the one that was signed",
  );
  expect((await rejection(readAll(verifierOf([operator], { chainId: "a".repeat(64) })))).message).toContain(
    "another chain",
  );
  expect((await rejection(readAll(verifierOf([stranger], { trustedKeys: [operator.key] })))).message).toContain(
    "not trusted",
  );
});

test("the threshold picks the newest checkpoint that enough distinct keys have signed", async () => {
  const [ahead, behind, other] = [
    await startOperator(chain),
    await startOperator(chain, { ranges: [[1, 545]] }),
    await startOperator(busyChain(600, { seed: 2 })),
  ];
  const agreed = (operators, options) => verifierOf(operators, options).checkpoint();
  expect((await agreed([behind, ahead])).checkpoint.height).toBe(600);
  expect(await agreed([other, ahead, behind], { threshold: 2 })).toMatchObject({
    checkpoint: { height: 540 },
    signers: [ahead.key, behind.key],
  });
  expect(
    (await readAll(verifierOf([other, ahead, behind], { threshold: 2 }))).filter((event) => event.verified)[0]
      .block_num,
  ).toBeLessThanOrEqual(540);
  expect(
    await rejection(agreed([ahead, ahead], { trustedKeys: [ahead.key, behind.key], threshold: 2 })),
  ).toBeInstanceOf(ProofError);
  expect((await rejection(agreed([ahead, other]))).message).toContain("different histories");
});

test("a later checkpoint must extend the one seen before, and a recent one is not stale", async () => {
  const now = Math.floor(Date.now() / 1000);
  const live = busyChain(700, { timeOf: (number) => now - 3 * (700 - number) });
  const operator = await startOperator(live, { ranges: [[1, 100]] });
  const verifier = verifierOf([operator]);
  const { checkpoint: first } = await verifier.checkpoint();
  await (await openWriter(operator.database, live)).write(blocksOf(live, 101));
  await seal(operator.database, operator.env);
  expect(await verifier.checkpoint()).toMatchObject({ checkpoint: { height: 700 }, stale: false });
  const against = (lastSeen) => rejection(verifierOf([operator], { lastSeen }).checkpoint());
  expect(await against({ ...first, segmentsRoot: flip(first.segmentsRoot) })).toBeInstanceOf(HistoryChangedError);
  expect(await against({ ...first, height: 720 })).toMatchObject({
    name: "WalletHistoryError",
    message: expect.stringContaining("720"),
  });
});

test("a null cannot be passed off as an infinite number", async () => {
  const operator = await startOperator(chain);
  const liar = startLiar(operator, (reply, path) => {
    if (path.endsWith("light-client/history"))
      reply.items.find((event) => !event.amount).amount = JSON.rawJSON("1e999");
  });
  expect(await rejection(readAll(verifierOf([liar], { trustedKeys: [operator.key] })))).toBeInstanceOf(ProofError);
});

test("one operator's nonsense or silence does not stop a check that another can satisfy, and is met once", async () => {
  const operator = await startOperator(chain);
  const truth = await readAll(verifierOf([operator]));
  let asked = 0;
  const nuisances = [
    (reply) => reply.signature && { ...reply, signature: [reply.signature] },
    (_, path) =>
      path.endsWith("wallet/history")
        ? { items: [{ account: "user-1", role: "x", opType: "x", timestamp: "", blockNum: 2 ** 31 }], nextCursor: "x" }
        : undefined,
    (_, path) => (path.endsWith("signature/block") ? undefined : { error: { code: 500, asked: asked++ } }),
  ];
  for (const nuisance of nuisances)
    expect(await readAll(verifierOf([startLiar(operator, nuisance), operator]))).toEqual(truth);
  expect(asked).toBe(1);
});

test("a server that is down, busy or limiting its rate is an outage, and never a ProofError", async () => {
  const operator = await startOperator(chain);
  const refusal = (code, message) => () => Response.json({ error: { code, message } }, { status: code });
  const outages = [
    ["disconnected", () => Promise.reject(new TypeError("fetch failed"))],
    ["busy", refusal(503, "server busy")],
    ["rate-limited", refusal(429, "slow down")],
    ["unavailable", () => new Response("<h1>Bad Gateway</h1>", { status: 502 })],
    ["unavailable", () => Response.json({ message: "no healthy upstream" }, { status: 503 })],
  ];
  for (const path of ["signature/block", "account-path", "wallet/history", "light-client/history"]) {
    for (const [reason, answer] of outages) {
      // The deadline is not passed on, so it only ends the waiting for a refusal.
      const options = { timeoutMs: 50, fetch: async (url) => (url.includes(path) ? answer() : fetch(url)) };
      expect(await rejection(readAll(verifierOf([operator], options)))).toMatchObject({
        name: "WalletHistoryError",
        reason,
      });
    }
  }
  const away = { url: `http://127.0.0.1:${freePort()}`, key: "a".repeat(64) };
  const failure = (operators) => rejection(verifierOf(operators, { threshold: 2 }).checkpoint());
  expect(await failure([operator, away])).toMatchObject({
    reason: "disconnected",
    message: expect.stringContaining(away.url),
  });
  const forger = startLiar(operator, (reply) => ({ ...reply, signature: flip(reply.signature) }));
  expect(await failure([{ ...forger, key: operator.key }, away])).toBeInstanceOf(ProofError);
});

test("the command verifies, against a server's default rate limit", async () => {
  const operator = await startOperator(await recordedChain(), {
    env: { WALLET_API_RATE_RPS: "", WALLET_API_MAX_LIMIT: "2" },
  });
  const verify = (env) => runCommand(["verify", "@Alice", "--url", `${operator.url}/`], env);
  expect(await verify({ PROOF_TRUSTED_KEYS: ` ${operator.key.toUpperCase()}, ` })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(`^Verified: all \\d+ events of alice[^]*${operator.key}[^]*stale`),
  });
  for (const env of [
    {},
    { PROOF_TRUSTED_KEYS: flip(operator.key) },
    { PROOF_TRUSTED_KEYS: operator.key, PROOF_THRESHOLD: "2" },
  ])
    expect((await verify(env)).code).toBe(1);
});

test.skipIf(!CHROMIUM)("the page shows what was verified and by whose key, and notices a changed row", async () => {
  const operator = await startOperator(chain);
  const { page } = await openPage();
  const open = (query = "") => page.goto(`${operator.url}/?account=user-1${query}`);
  await open();
  await page.getByText("Verified up to block 600").waitFor();
  expect(await page.locator("#verification code").textContent()).toBe(operator.key);
  await page.getByRole("button", { name: "Show older" }).waitFor();
  await verdicts(page);
  const details = await page.locator("#list .row").allTextContents();
  expect(new Set(details.map((text) => text.includes("✓ verified")))).toEqual(new Set([true, false]));
  expect(details.map((text) => text.includes("✓ verified"))).toEqual(
    details.map((text) => Number(/block (\d+)/i.exec(text)[1]) <= 600),
  );
  await open(`&key=${flip(operator.key)}`);
  await page.getByRole("alert").getByText("wrong key").waitFor();
  expect(Object.keys(await verdicts(page))).toEqual(["not proved"]);
  await operator.database
    .sql`update wallet_operation_events set vesting_amount = 1 where stream & 63 = 28 and block_at(position) between 580 and 600`;
  await open();
  await page.getByText(/Verification failed.*not those that were signed/).waitFor();
  expect(await page.getByText("✓ verified").count()).toBe(0);
});
