import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CHROMIUM, openPage } from "../support/browser.ts";
import {
  blocksOf,
  busyChain,
  chainWith,
  databaseWith,
  openWriter,
  recordedChain,
  startNode,
  transfer,
} from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { startOperator } from "../support/operators.ts";
import { startApi } from "../support/services.ts";

const TYPED = `import { WalletHistoryClient } from "blurt-wallet-client";
const client = new WalletHistoryClient({ nodeUrl: "/" });
const account = "alice";
client.history({ account, op_types: ["transfer"], from: new Date() }).next().then((next) => next.done || next.value.id.length);
client.getWalletHistory({ account, memo: "7" }).then(({ items }) => items.map(({ id }) => id.length));
client.getRewardSeries({ account, interval: "week" });
client.getBalanceSeries({ account, interval: String(account), to: new Date() });
client.subscribe({ accounts: [account], direction: "in" }, { after: 7, onProgress: (block) => block + 1 });
// @ts-expect-error
client.subscribe({ account, op_types: ["tranfser"] });
// @ts-expect-error
client.history({ account, direction: "up" });
// @ts-expect-error
client.getCurrentPositions({ account }).then(({ escrows }) => escrows.length);
// @ts-expect-error
client.history({ account, op_types: ["tranfser"] });
client.getLedger({ account, kinds: ["transfer", "transaction_fee"] });
// @ts-expect-error
client.getLedger({ account, kinds: ["tranfser"] });
// @ts-expect-error
client.getRewardSeries({ account, interval: "year" });
// @ts-expect-error
client.getBalanceSeries({ account, interval: "year" });
`;

async function freshProject() {
  const cwd = temporaryDirectory();
  const tarball = await Bun.$`${process.execPath} src/generate/pack-client.ts --destination ${cwd}`.cwd(ROOT).text();
  await Bun.write(join(cwd, "package.json"), "{}");
  await Bun.$`npm install --offline --no-audit --no-fund --no-update-notifier ${tarball.trim()}`.cwd(cwd).quiet();
  return cwd;
}

test.skipIf(!Bun.which("npm"))(
  "the packed client is small, and a fresh Node project can import, require and type it",
  async () => {
    const cwd = await freshProject();
    const modules = join(cwd, "node_modules");
    expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["blurt-wallet-client"]);
    const sizes = readdirSync(modules, { recursive: true }).map((path) => statSync(join(modules, String(path))).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(5e6);

    const use = `new WalletHistoryClient({ nodeUrl: "${startNode(busyChain(7)).url}" }).getStatus().then((status) => console.log(String(status.indexed_block)));`;
    await Bun.write(join(cwd, "use.mjs"), `import { WalletHistoryClient } from "blurt-wallet-client"; ${use}`);
    await Bun.write(join(cwd, "use.cjs"), `const { WalletHistoryClient } = require("blurt-wallet-client"); ${use}`);
    for (const file of ["use.mjs", "use.cjs"]) expect(await Bun.$`node ${file}`.cwd(cwd).text()).toBe("7\n");

    for (const file of ["typed.mts", "typed.cts"]) await Bun.write(join(cwd, file), TYPED);
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    const checked = await Bun.$`${tsc} --noEmit --strict --module node16 --target es2022 typed.mts typed.cts`
      .cwd(cwd)
      .nothrow()
      .quiet();
    expect([checked.exitCode, checked.text()]).toEqual([0, ""]);
  },
);

test.skipIf(!Bun.which("npm"))(
  "the verifier's example runs against the package, and a default rate limit",
  async () => {
    const cwd = await freshProject();
    expect(await Bun.file(join(cwd, "node_modules/blurt-wallet-client/README.md")).text()).toContain("HistoryVerifier");
    const [, example] = /```js\n(import { HistoryVerifier[\s\S]*?)```/.exec(
      await Bun.file(join(ROOT, "docs/wallets.md")).text(),
    );
    await Bun.write(join(cwd, "example.mjs"), example);
    const { url, key } = await startOperator(await recordedChain(), {
      env: { WALLET_API_RATE_RPS: "", WALLET_API_MAX_LIMIT: "2" },
    });
    expect(await spawnProcess(["node", "example.mjs"], { RPC_URL: url, KEY: key }, { cwd }).finished()).toMatchObject({
      code: 0,
      output: expect.stringContaining("author_reward true"),
    });
  },
);

const WALLET_PAGE = `import { WalletHistoryClient } from "blurt-wallet-client";
const client = new WalletHistoryClient({ indexerUrl: new URLSearchParams(location.search).get("api") });
const show = (text) => document.body.append(Object.assign(document.createElement("p"), { textContent: text }));
try {
  const [newest] = (await client.getWalletHistory({ account: "alice", from: new Date(0) })).items;
  show("history " + newest.amount);
  const options = { after: newest.id, onProgress: (block) => show("block " + block) };
  for await (const event of client.subscribe({ account: "alice" }, options)) show("new " + event.amount);
} catch (error) {
  show(error.message);
}`;

test.skipIf(!Bun.which("npm") || !CHROMIUM)(
  "a page bundled from the package reads history and new events from another origin, if that allows it",
  async () => {
    const cwd = await freshProject();
    await Bun.write(join(cwd, "wallet.js"), WALLET_PAGE);
    const [bundle] = (await Bun.build({ entrypoints: [join(cwd, "wallet.js")], target: "browser" })).outputs;
    const html = '<body><script type="module" src="wallet.js"></script>';
    const site = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      routes: {
        "/wallet.js": new Response(bundle, { headers: { "content-type": "text/javascript" } }),
        "/": new Response(html, { headers: { "content-type": "text/html" } }),
      },
    });
    afterTest(() => site.stop(true));
    const chain = chainWith(9, {
      2: { transactions: [[transfer("bob", "alice", "1.000")]] },
      8: { transactions: [[transfer("bob", "alice", "2.000")]] },
    });
    const database = await databaseWith(chain, [[1, 5]]);
    const { page } = await openPage();
    // Playwright answers preflights itself while it intercepts requests.
    await page.unrouteAll();
    const open = async (origins) =>
      page.goto(`${site.url}?api=${(await startApi(database, { WALLET_API_ALLOWED_ORIGINS: origins })).url}`);
    const shown = async (last) => {
      await page.getByText(last).waitFor();
      return page.locator("p").allTextContents();
    };

    await open("https://wallet.example");
    expect(await shown("no reply")).toEqual(["no reply"]);
    await open(site.url.origin);
    await shown("block 5");
    await (await openWriter(database, chain)).write(blocksOf(chain, 6, 9));
    expect((await shown("block 9")).filter((line) => !line.startsWith("block"))).toEqual([
      "history 1.000",
      "new 2.000",
    ]);
  },
);
