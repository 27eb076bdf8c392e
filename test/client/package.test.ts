import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { busyChain, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ROOT } from "../support/commands.ts";

const TYPED = `import { WalletHistoryClient } from "blurt-wallet-client";
const client = new WalletHistoryClient({ nodeUrl: "/" });
const account = "alice";
client.history({ account, op_types: ["transfer"], from: new Date() }).next().then((next) => next.done || next.value.id.length);
client.getRewardSeries({ account, interval: "week" });
client.getBalanceSeries({ account, interval: String(account), to: new Date() });
// @ts-expect-error
client.history({ account, op_types: ["tranfser"] });
// @ts-expect-error
client.getRewardSeries({ account, interval: "year" });
// @ts-expect-error
client.getBalanceSeries({ account, interval: "year" });
`;

test.skipIf(!Bun.which("npm"))(
  "the packed client is small, and a fresh Node project can import, require and type it",
  async () => {
    const cwd = temporaryDirectory();
    const tarball = await Bun.$`${process.execPath} src/generate/pack-client.ts --destination ${cwd}`.cwd(ROOT).text();
    await Bun.write(join(cwd, "package.json"), "{}");
    await Bun.$`npm install --offline --no-audit --no-fund --no-update-notifier ${tarball.trim()}`.cwd(cwd).quiet();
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
