import { afterAll, expect, test } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { findPostgres, type PostgresSearch } from "../../src/embedded-postgres/binaries.ts";
import type { Machine } from "../../src/embedded-postgres/machine.ts";
import { FatalError } from "../../src/runtime/errors.ts";
import { recordingLog } from "../support/tools.ts";

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "embedded-binaries-")));
fs.chmodSync(root, 0o755);
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

function writeScript(file: string, body: string): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`);
  for (let path = file; path !== root; path = dirname(path)) fs.chmodSync(path, 0o755);
}

/** A machine whose PATH holds nothing but the given fakes, each of which records its calls. */
function fakeMachine(programs: string[], overrides: Partial<Machine> = {}, agrees = false) {
  const home = fs.mkdtempSync(join(root, "machine-"));
  const record = join(home, "calls");
  const questions: string[] = [];
  const { log, lines } = recordingLog();
  const machine: Machine = {
    path: join(home, "path"),
    packageDirectories: [join(home, "packages/*/bin")],
    condaPrefix: join(home, "user's prefix"),
    isRoot: false,
    confirm: async (question) => questions.push(question) > 0 && agrees,
    ...overrides,
  };

  function addPostgres(place: string, major: number): string {
    writeScript(join(home, place, "postgres"), `echo 'postgres (PostgreSQL) ${major}.2'`);
    writeScript(join(home, place, "initdb"), "");
    return join(home, place);
  }
  function addProgram(name: string, body = ""): void {
    writeScript(join(machine.path, name), `echo "${name} $*" >> "${record}"\n${body}`);
  }

  const stock = dirname(addPostgres("stock/bin", 16));
  fs.mkdirSync(join(home, "packages"));
  fs.chmodSync(join(home, "packages"), 0o755);
  const installPackage = `[ "$1" != install ] || /bin/cp -R "${stock}" "${home}/packages/16"`;
  const installPrefix = `/bin/cp -R "${stock}" "$4"`;
  const bodies: Record<string, string> = {
    "apt-get": installPackage,
    brew: installPackage,
    micromamba: installPrefix,
    conda: installPrefix,
    sudo: 'exec "$@"',
    tee: `/bin/cat >> "${record}"`,
  };
  for (const name of [...programs, "mkdir", "tee", "rm"]) addProgram(name, bodies[name]);
  fs.writeFileSync(record, "");

  const find = (search: Partial<PostgresSearch> = {}) => findPostgres({ mayInstall: true, log, ...search }, machine);
  const calls = () => fs.readFileSync(record, "utf8");
  return { home, machine, questions, lines, addPostgres, addProgram, find, calls };
}

async function refusal(finding: Promise<string>): Promise<string> {
  const error = await finding.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(FatalError);
  return error.message;
}

test("the PATH comes first, through a link that has no initdb beside it", async () => {
  const { machine, addPostgres, find, calls } = fakeMachine(["micromamba"]);
  addPostgres("packages/17/bin", 17);
  const linked = addPostgres("elsewhere", 15);
  fs.symlinkSync(join(linked, "postgres"), join(machine.path, "postgres"));
  expect(await find()).toBe(linked);
  expect(calls()).toBe("");
});

test("a new cluster gets the newest package, an existing one its own version or a refusal", async () => {
  const { addPostgres, find, calls } = fakeMachine(["micromamba"]);
  addPostgres("path", 14);
  const [older, newer] = [addPostgres("packages/15/bin", 15), addPostgres("packages/17/bin", 17)];
  expect(await find()).toBe(newer);
  expect(await find({ major: 15 })).toBe(older);
  expect(await refusal(find({ major: 16 }))).toContain("made by PostgreSQL 16, but this machine has only 17 and 15");
  expect(calls()).toBe("");
});

test.if(process.getuid?.() === 0)("root passes over programs that the server's account cannot reach", async () => {
  const { addPostgres, find } = fakeMachine([]);
  const reachable = addPostgres("packages/15/bin", 15);
  fs.chmodSync(addPostgres("packages/17/bin", 17), 0o700);
  expect(await find()).toBe(reachable);
});

test("a command that may not install says what to do", async () => {
  const { find, calls, questions } = fakeMachine(["apt-get", "sudo"], {}, true);
  expect(await refusal(find({ mayInstall: false }))).toContain("run `sudo apt-get install postgresql`");
  expect([calls(), questions]).toEqual(["", []]);
  expect(await refusal(fakeMachine([]).find())).toContain("PostgreSQL 15 or newer is not installed");
});

test("root installs with apt-get unasked, says so, and holds off the system cluster meanwhile", async () => {
  const { home, find, calls, questions, lines } = fakeMachine(["apt-get", "micromamba"], { isRoot: true });
  expect(await find()).toBe(join(home, "packages/16/bin"));
  expect(calls()).toMatch(/create_main_cluster = false\napt-get update\napt-get install .* postgresql\nrm -f .*\n$/);
  expect(questions).toEqual([]);
  expect(lines).toMatchObject([{ msg: expect.stringContaining("apt-get install postgresql") }]);
});

test("sudo runs only after a yes", async () => {
  const willing = fakeMachine(["apt-get", "sudo"], {}, true);
  expect(await willing.find({ major: 16 })).toBe(join(willing.home, "packages/16/bin"));
  expect(willing.questions).toEqual([expect.stringContaining("sudo apt-get install postgresql-16")]);
  expect(willing.calls()).toStartWith("sudo ");

  const unwilling = fakeMachine(["apt-get", "sudo"]);
  expect(await refusal(unwilling.find())).toContain("run `sudo apt-get install postgresql`");
  expect(unwilling.calls()).toBe("");
});

test.each(["micromamba", "conda"])("after a no, %s installs from conda-forge alone, once", async (program) => {
  const { machine, find, calls } = fakeMachine(["apt-get", "sudo", program, "brew"]);
  expect([await find(), await find()]).toEqual(Array(2).fill(join(machine.condaPrefix, "bin")));
  expect(calls()).toBe(
    `${program} create -y -p ${machine.condaPrefix} --override-channels -c conda-forge postgresql>=15\n`,
  );
});

test("an apt with too old a version is skipped, and a failed installer gives way to the next", async () => {
  const { home, addProgram, find, calls, questions, lines } = fakeMachine(["apt-get", "sudo", "brew"], {}, true);
  addProgram("apt-cache", "echo '  Depends: postgresql-14'");
  addProgram("micromamba", "exit 1");
  expect(await find()).toBe(join(home, "packages/16/bin"));
  expect(calls()).toMatch(/^apt-cache .*\nmicromamba .*\nbrew install postgresql@17\n$/);
  expect(questions).toEqual([]);
  expect(lines.map((line) => line.level)).toEqual([30, 40, 30]);
});
