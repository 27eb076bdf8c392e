import { join } from "node:path";
import { sealCommand } from "../../src/cli/proofs/seal.ts";
import { publicKeyOf } from "../../src/proofs/checkpoint.ts";
import { databaseWith } from "./chains.ts";
import { afterTest, temporaryDirectory } from "./cleanup.ts";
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

/** Passes on an operator's replies, after `tamper` has had its way with each. */
export function startLiar(operator, tamper) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const reply = await (await fetch(operator.url + pathname + search)).json();
      return Response.json((await tamper(reply, pathname, new URLSearchParams(search))) ?? reply);
    },
  });
  afterTest(() => server.stop(true));
  return { url: server.url.origin };
}
