import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { databaseWith, recordedChain } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { linkClient } from "../support/client-package.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { GATEWAY_ENV, HAS_NGINX, startGateway } from "../support/gateway.ts";
import { recordedNode } from "../support/histories.ts";
import { startApi } from "../support/services.ts";

const PAGE = await Bun.file(join(ROOT, "docs/wallets.md")).text();
// The verifier's example is run with the verifier's tests.
const EXAMPLES = [...PAGE.matchAll(/```js\n([\s\S]*?)```/g)]
  .filter(([, code]) => !code.includes("HistoryVerifier"))
  .map(([, code]) => [/from "(.*?)"/.exec(code)[1], code]);

test("the page shows our client and both real ones", () => {
  expect(EXAMPLES.map(([name]) => name)).toEqual([
    "blurt-wallet-client",
    "@beblurt/dblurt",
    "@blurtfoundation/blurtjs",
  ]);
});

test.skipIf(!HAS_NGINX).each(EXAMPLES)("the example for %s runs on Node, through the gateway", async (_, code) => {
  const api = await startApi(await databaseWith(await recordedChain()), GATEWAY_ENV);
  const RPC_URL = await startGateway(api.url, (await recordedNode()).url);
  const cwd = temporaryDirectory();
  await Bun.write(join(cwd, "example.mjs"), code);
  await linkClient(cwd);
  for (const scope of ["@beblurt", "@blurtfoundation"])
    symlinkSync(join(ROOT, "node_modules", scope), join(cwd, "node_modules", scope));
  const { code: status, output } = await spawnProcess(
    [Bun.which("node") ?? process.execPath, "example.mjs"],
    { RPC_URL },
    { cwd },
  ).finished();
  const [newest] = await api.history({ account: "alice", op_types: ["transfer"] });
  expect([status, output]).toEqual([
    0,
    expect.stringContaining(`${newest.timestamp} ${newest.amount} ${newest.counterparty}`),
  ]);
  expect(output).toContain("321");
});

test("the generated files are up to date", async () => {
  expect(
    await spawnProcess([process.execPath, "src/generate/main.ts", "--check"], {}, { cwd: ROOT }).finished(),
  ).toMatchObject({ code: 0 });
});
