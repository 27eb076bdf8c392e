// Asks on 16 connections as fast as the server answers. Every distinct answer is kept, and checked once the clock has stopped.
import { SQL } from "bun";
import { nodeTime } from "../../src/simulator/blocks.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import { ACCOUNTS, CHECKS, type Params } from "./questions.ts";
import { type Connection, TRANSPORTS } from "./transports.ts";

export interface Job {
  url: string;
  transport: keyof typeof TRANSPORTS;
  method: keyof typeof CHECKS;
  /** Gives each request another `to`, in so many seconds from `first`. */
  period?: { first: number; seconds: number };
  /** Asks about so many accounts, each once. A fifth of them warm the server up, and are not timed. A `period` then gives the `at` of balances. */
  once?: number;
  head: number;
  database: object;
}

const [CONNECTIONS, WARM_UP_MS, MEASURED_MS, COMPILING_MS] = [16, 1000, 2000, 3000];
// A prime, so that its multiples visit every second of a period before any comes again.
const STRIDE = 1_000_003;

const { url, transport, method, period, once, head, database }: Job = JSON.parse(process.argv[2]);
const { open, encode, decode } = TRANSPORTS[transport];
const questions: { params: Params; request: Buffer; answers: Buffer[] }[] = [];
let asked = 0;

function nextQuestion() {
  const index = period || once ? asked++ : asked++ % ACCOUNTS;
  if (!questions[index]) {
    const params: Params =
      method === "get_status" ? {} : { account: accountName(1 + (once ? (index * STRIDE) % once : index % ACCOUNTS)) };
    if (period) params[once ? "at" : "to"] = `${nodeTime(period.first + ((index * STRIDE) % period.seconds))}Z`;
    questions[index] = { params, request: encode(method, params), answers: [] };
  }
  return questions[index];
}

async function askWhile(goesOn: () => boolean, connection: Connection): Promise<void> {
  while (goesOn()) {
    const { request, answers } = nextQuestion();
    const pieces = await connection.ask(request);
    const body = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    if (!answers.at(-1)?.equals(body)) answers.push(body);
  }
}

/** A new process spends its first seconds compiling. No question comes twice, since a remembered answer would take another path. */
async function warmUpCompiler(accounts: number): Promise<void> {
  const goesOn = lasting(COMPILING_MS);
  let count = 0;
  const paramsOf = ({ account, at }: Params): object => {
    if (method === "get_reward_totals") return { account: `${account}x${count % 1000}` };
    return at ? { account, at: at.replace("Z", `.${count}Z`) } : { account, limit: 30 + Math.floor(count / accounts) };
  };
  await Promise.all(
    connections.map(async (each) => {
      while (goesOn()) await each.ask(encode(method, paramsOf(questions[count++ % accounts].params)));
    }),
  );
}

const connections = await Promise.all(Array.from({ length: CONNECTIONS }, () => open(url)));
const askAll = (goesOn: () => boolean) => Promise.all(connections.map((each) => askWhile(goesOn, each)));
const lasting =
  (ms: number, start = performance.now()) =>
  () =>
    performance.now() < start + ms;
const warming = lasting(WARM_UP_MS);
// "Again and again" starts once every account has been asked about, however slow a cold server is.
await askAll(once ? () => asked < once / 5 : () => warming() || asked < 3 * ACCOUNTS);
if (once) await warmUpCompiler(once / 5);
const [askedBefore, startedAt] = [asked, performance.now()];
await askAll(once ? () => asked < once : lasting(MEASURED_MS));
const rate = ((asked - askedBefore) * 1000) / (performance.now() - startedAt);
for (const connection of connections) connection.close();

await using sql = new SQL({ ...database, max: 2 });
const windows = new Set<number>();
// An error is found in every answer. Comparing all of so many would take longer than the bench.
const unchecked = questions.values().filter(({ answers }, index) => answers.map(decode) && (!once || index % 10 === 0));
async function check(): Promise<void> {
  for (const { params, answers } of unchecked) {
    for (const answer of answers.map(decode)) {
      await CHECKS[method](answer, params, { sql, head });
      windows.add(answer.indexer?.indexed_block);
    }
  }
}
await Promise.all([check(), check(), check(), check()]);
console.log(JSON.stringify({ rate, windows: windows.size }));
