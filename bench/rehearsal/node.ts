// The node of a rehearsal, in a process of its own. Its arguments are the number of blocks, and where to write the genesis file.
import { firstWhere } from "../../src/ledger/search.ts";
import { blurt, vests } from "../../src/simulator/books.ts";
import { ReadyResponse } from "../../src/simulator/http.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { writeGenesis } from "../support/ledger.ts";
import { MainnetChain } from "./chain.ts";
import { GENESIS_ACCOUNTS, genesisOf, nameOf, TREASURY } from "./shape.ts";

const chain = new MainnetChain(Number(process.argv[2]));
await writeGenesis(process.argv[3], GENESIS_ACCOUNTS, (account) => ({ name: nameOf(account), ...genesisOf(account) }));

const NOTHING = {
  created: "1970-01-01T00:00:00",
  ...Object.fromEntries(["balance", "savings_balance", "reward_blurt_balance"].map((field) => [field, blurt(0)])),
  ...Object.fromEntries(
    ["vesting_shares", "reward_vesting_balance", "delegated_vesting_shares", "received_vesting_shares"].map((field) => [
      field,
      vests(0),
    ]),
  ),
};
const numbers = new Map(Array.from({ length: TREASURY + 1 }, (_, account) => [nameOf(account), account]));
const names = [...numbers.keys(), "null"].sort();

function accountOf(name: string): object[] {
  if (name === "null") return [{ name, ...NOTHING }];
  return numbers.has(name) ? [{ name, ...NOTHING, ...chain.heldBy(numbers.get(name)) }] : [];
}

const RESULTS = {
  get_ops_in_block: ([number]) => chain.operationsText(number),
  get_block: ([number]) => chain.blockText(number),
  get_accounts: ([wanted]) => JSON.stringify(wanted.flatMap(accountOf)),
  lookup_accounts([lowest, limit]) {
    const first = firstWhere(names, (name) => name >= lowest);
    return JSON.stringify(names.slice(first, first + limit));
  },
  expected: () => JSON.stringify(chain.expected),
};

const node = new SimulatedNode(chain);
node.misbehaviour = ({ calls, batched }) => {
  if (!calls.every(({ method }) => Object.hasOwn(RESULTS, method))) return undefined;
  const members = calls.map(
    ({ id, method, params }) => `{"jsonrpc":"2.0","result":${RESULTS[method](params)},"id":${JSON.stringify(id)}}`,
  );
  return new ReadyResponse(Buffer.from(batched ? `[${members}]` : members[0], "latin1"));
};
console.log(node.url);
