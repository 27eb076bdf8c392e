import { pick } from "../../src/simulator/random.ts";
import { startCommand } from "../support/commands.ts";
import { signalServer } from "../support/database.ts";

/** A command under a supervisor that restarts it after a kill, as a container runtime does, and for no other reason. */
export class Supervised {
  constructor(name, env) {
    this.start = () => startCommand([name], env);
    this.process = this.start();
  }

  get done() {
    const { exitCode } = this.process.child;
    if (exitCode) throw new Error(`a command gave up:\n${this.process.output()}`);
    return exitCode === 0;
  }

  async kill() {
    if (this.done) return;
    await this.process.kill("SIGKILL");
    this.process = this.start();
  }

  async freeze(ms) {
    const { child } = this.process;
    child.kill("SIGSTOP");
    await Bun.sleep(ms);
    child.kill("SIGCONT");
  }
}

// The error that PostgreSQL gives on a full disk. A test of its own fills a real one.
const FULL_DISK = `
  set lock_timeout = 300;
  create or replace function no_space() returns trigger language plpgsql as
    $$ begin raise 'could not extend file: No space left on device' using errcode = '53100'; end $$;
  create trigger no_space before insert on hourly_counts execute function no_space()`;

/** The faults to choose from. One that is not awaited goes on beside the next ones, and is put in `lasting`. */
export function havocOn({ commands, database, random, lasting }) {
  const atNextCopy = (act) => {
    database.state.onClientData = (chunk, pair) => {
      if (!chunk.includes("PGCOPY")) return;
      database.state.onClientData = undefined;
      act(pair);
    };
  };
  return {
    "kill -9": () => pick(random, commands).kill(),
    "short pause": () => lasting.push(pick(random, commands).freeze(300)),
    "pause past the lease": () => lasting.push(pick(random, commands).freeze(6500)),
    "database restart": () => signalServer(database, "SIGINT"),
    "database crash": () => signalServer(database, "SIGKILL"),
    "connections cut": () => database.cutAll(),
    "connections silent": () => database.silenceAll(),
    "COPY cut": () => atNextCopy((pair) => pair.cut()),
    "COPY silent": () => atNextCopy((pair) => Object.assign(pair, { silent: true })),
    "disk full": async () => {
      // Not to be had before the migration, or while a frozen writer holds the table.
      if (!(await database.sql.unsafe(FULL_DISK).catch(() => false))) return;
      await Bun.sleep(400);
      await database.sql`create or replace function no_space() returns trigger language plpgsql as 'begin return null; end'`;
    },
  };
}
