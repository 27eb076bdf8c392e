// The chain and the questions behind test/fixtures/schema-2. The released program and this one are both given them.

export const SEAL_ENV = { PROOF_SEALING: "true", PROOF_SEGMENT_BLOCKS: "20" };

const MEMOS = ["", "a\u0000b\\c", "back\\slash \\x00 \\\\", "# é 🙂\n\t", '12,3r4 {"a":1}'];

function content(number) {
  const memo = MEMOS[number % MEMOS.length];
  const transfer = [
    "transfer",
    { from: "alice", to: number % 7 ? "bob" : "alice", amount: `${number}.001 BLURT`, memo },
  ];
  const reward = {
    curator: "carol",
    reward: `${number}.000001 VESTS`,
    comment_author: "bob",
    comment_permlink: "a-post",
  };
  return {
    transactions: number % 3 ? [] : [[transfer]],
    virtual: [
      ["curation_reward", reward],
      ...(number % 100 ? [] : [["interest", { owner: "bob", interest: "0.007 BLURT" }]]),
    ],
  };
}

/** The recording, and then blocks that skip a day at every 50th. */
export function scenarioChain(SimulatedChain, recording, head, reversibleBlocks) {
  const start = Date.parse(`${recording.at(-1).block.timestamp}Z`) / 1000;
  const timeOf = (number) =>
    start + 3 * (number - recording.length) + 86_400 * Math.floor((number - recording.length) / 50);
  return new SimulatedChain({ recording, head, reversibleBlocks, history: "chainbase", content, timeOf });
}

export async function readView(sql) {
  const columns = await sql`
    select attname, format_type(atttypid, atttypmod), attcollation::regcollation::text from pg_attribute
    where attrelid = 'wallet_events'::regclass order by attnum`.values();
  const rows = await sql`select e::text from wallet_events e order by block_num, block_seq`.values();
  return { columns: [...columns], rows: rows.flat() };
}

/** `lastPlace` is an event's block and `block_seq`, which the first releases gave as its id. */
export async function readStream({ openStream, until }, api, headers, lastPlace) {
  const stream = await openStream(api, "events?from=1", headers);
  const placeOf = ({ event }) => `${event.blockNum}-${event.blockSeq ?? 0}`;
  await until(() => stream.frames.slice(-1).map(placeOf)[0] === lastPlace);
  stream.close();
  return stream.frames;
}
