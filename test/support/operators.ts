import { join } from "node:path";
import { sealCommand } from "../../src/cli/proofs/seal.ts";
import { publicKeyOf } from "../../src/proofs/checkpoint.ts";
import { blocksOf, databaseWith, openWriter } from "./chains.ts";
import { afterTest, temporaryDirectory } from "./cleanup.ts";
import { builtLedger } from "./ledger.ts";
import { startApi, startService } from "./services.ts";

export const sealEnv = (more = {}) => ({
  PROOF_SEALING: "true",
  PROOF_SEGMENT_BLOCKS: "20",
  PROOF_KEY_FILE: join(temporaryDirectory(), "key"),
  ...more,
});

export async function seal(database, env, flags = {}) {
  const error = await startService({ ...database.env, ...env }, (context) => sealCommand(context, flags)).ended;
  if (error) throw error;
}

export const checkpointsOf = async ({ sql }) =>
  (await sql`select signed from checkpoints order by height`).map((row) => row.signed);
export const unsigned = ({ publicKey: _, signature: __, ...checkpoint }) => checkpoint;

/** A sealed database with its API and a key of its own. */
export async function startOperator(chain, { ranges = undefined, env: more = {} } = {}) {
  const [database, env] = [await databaseWith(chain, ranges), sealEnv(more)];
  await seal(database, env);
  const key = publicKeyOf((await Bun.file(env.PROOF_KEY_FILE).text()).trim());
  return { ...(await startApi(database, env)), database, env, key };
}

/** The same with a ledger, and so with signed books. The chain may go on. */
export async function startBookkeeper(chain, { env: more = {}, genesisFile = chain.genesisFile } = {}) {
  const [ledger, env] = [await builtLedger(chain, { genesisFile }), sealEnv({ PROOF_SEGMENT_BLOCKS: "100", ...more })];
  const { database } = ledger;
  await seal(database, env);
  const key = publicKeyOf((await Bun.file(env.PROOF_KEY_FILE).text()).trim());
  async function growTo(head) {
    const first = chain.irreversible + 1;
    chain.head = head;
    await (await openWriter(database, chain)).write(blocksOf(chain, first, chain.irreversible));
    await ledger.build();
    await seal(database, env);
  }
  return { ...(await startApi(database, env)), database, env, key, ledger, growTo };
}

export const booksOf = async ({ sql }) =>
  (await sql`select height, roots from statements order by height`).map(({ height, roots }) => ({ height, ...roots }));

/** Passes on an operator's replies, after `tamper` has had its way with each. */
export function startLiar(operator, tamper) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const response = await fetch(operator.url + pathname + search);
      if (!response.ok) return response;
      const reply = await response.json();
      return Response.json((await tamper(reply, pathname, new URLSearchParams(search))) ?? reply);
    },
  });
  afterTest(() => server.stop(true));
  return { url: server.url.origin };
}
