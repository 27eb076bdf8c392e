import { LRUCache } from "lru-cache";
import { formatTime } from "../../src/events/time.ts";
import type { BlockHeader, BlockReplies } from "../../src/simulator/blocks.ts";
import { blurt, vests } from "../../src/simulator/books.ts";
import { GENESIS_TIME, SimulatedChain } from "../../src/simulator/chain.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import {
  FOUNDER,
  GENESIS_ACCOUNTS,
  genesisOf,
  nameOf,
  POST_FUND,
  Shape,
  STRETCH,
  SUPPLY,
  TREASURY,
  userOf,
} from "./shape.ts";
import { HELD, type MadeBlock, Stretch, type Tally, type Totals } from "./stretch.ts";

/** The largest account, two ordinary ones and a witness. None makes proposals. */
const SAMPLE = [userOf(1), userOf(700), userOf(2500), 3];
const MOMENTS = 16;
const NO_TRANSACTION = `"trx_id":"${"0".repeat(40)}"`;
const SIGNATURE = `1f${"5a".repeat(64)}`;
const HEX = Array.from({ length: 2 ** 16 }, (_, value) => value.toString(16).padStart(4, "0"));

export interface Expected {
  events: number;
  sample: {
    account: string;
    curation: { count: number; vests: number };
    moments: { block: number; time: number; held: Record<string, string>; lastEvent: number }[];
  }[];
}

function idOf(block: number, place: number, quads: number): string {
  const random = seededRandom(block, place);
  let id = "";
  for (let left = quads; left > 0; left--) id += HEX[Math.floor(random() * HEX.length)];
  return id;
}

const timeOf = (seconds: number): string => formatTime(seconds).slice(0, -1);

/** It keeps the totals before each stretch and the last balances, and makes a stretch again when it is asked for. */
export class MainnetChain extends SimulatedChain {
  readonly shape: Shape;
  readonly expected: Expected = {
    events: 0,
    sample: SAMPLE.map((one) => ({ account: nameOf(one), curation: { count: 0, vests: 0 }, moments: [] })),
  };
  private readonly starts: Totals[] = [];
  private readonly held = new Float64Array((TREASURY + 1) * HELD.length);
  private readonly stretches = new LRUCache<number, MadeBlock[]>({ max: 200 });

  /** `blocks` is a multiple of `STRETCH`. */
  constructor(blocks: number) {
    super({ head: blocks });
    this.shape = new Shape(blocks);
    const { held, expected } = this;
    const lastEvents = new Int32Array(TREASURY + 1);
    const tally: Tally = {
      add(account, field, units) {
        held[account * HELD.length + field] += units;
      },
      count(block, accounts, curated) {
        expected.events += accounts.length;
        for (const account of accounts) lastEvents[account] = block;
        const curation = curated && expected.sample[SAMPLE.indexOf(accounts[0])]?.curation;
        if (curation) Object.assign(curation, { count: curation.count + 1, vests: curation.vests + curated });
      },
    };
    const totals = { time: GENESIS_TIME, supply: SUPPLY, fund: 0, shares: 0, pendingFund: 0, pendingShares: 0 };
    tally.add(FOUNDER, 0, SUPPLY - POST_FUND);
    for (let account = 0; account < GENESIS_ACCOUNTS; account++) {
      const { balance, power } = genesisOf(account);
      held.set([balance, 1000 * power], account * HELD.length);
      tally.add(FOUNDER, 0, -balance - power);
      totals.fund += power;
    }
    totals.shares = 1000 * totals.fund;
    const count = blocks / STRETCH;
    for (let index = 0; index < count; index++) {
      this.starts.push({ ...totals });
      new Stretch(this.shape, index, totals, tally);
      if ((count - 1 - index) % Math.ceil(count / MOMENTS) > 0) continue;
      for (const [place, account] of SAMPLE.entries())
        expected.sample[place].moments.push({
          block: (index + 1) * STRETCH,
          time: totals.time,
          held: this.heldBy(account),
          lastEvent: lastEvents[account],
        });
    }
  }

  /** As a node spells them, at the last block. */
  heldBy(account: number): Record<string, string> {
    const amounts = HELD.map((field, place) => {
      const units = this.held[account * HELD.length + place];
      return [field, field.includes("vesting") ? vests(units) : blurt(units)];
    });
    return Object.fromEntries(amounts);
  }

  override header(number: number): BlockHeader {
    return { number, id: this.idOf(number), time: number > 0 ? this.blockAt(number).time : GENESIS_TIME };
  }

  override replies(number: number): BlockReplies | undefined {
    if (number < 1 || number > this.head) return undefined;
    return { operations: JSON.parse(this.operationsText(number)), block: JSON.parse(this.blockText(number)) };
  }

  /** The result of `get_ops_in_block`. Text is written at once, since the node shares the indexer's cores. */
  operationsText(number: number): string {
    if (number > this.head) return "[]";
    const { time, parentTime, witness, pay, signed, virtual } = this.blockAt(number);
    let text = "[";
    for (let place = 0; place < signed.length; place++)
      text += `{"trx_id":"${idOf(number, place, 10)}","block":${number},"trx_in_block":${place},"op_in_trx":0,"virtual_op":0,"timestamp":"${timeOf(parentTime)}","op":${signed[place]()}},`;
    const start = `{${NO_TRANSACTION},"block":${number},"trx_in_block":4294967295,"op_in_trx":0,"virtual_op":`;
    const stamp = `,"timestamp":"${timeOf(time)}","op":`;
    text += `${start}1${stamp}["producer_reward",{"producer":"${nameOf(witness)}","vesting_shares":"${vests(pay)}"}]}`;
    for (let place = 0; place < virtual.length; place++) text += `,${start}${place + 2}${stamp}${virtual[place]()}}`;
    return `${text}]`;
  }

  /** The result of `get_block`. */
  blockText(number: number): string {
    if (number > this.head) return "null";
    const { time, parentTime, witness, fees, signed } = this.blockAt(number);
    const ids = signed.map((_, place) => `"${idOf(number, place, 10)}"`);
    const envelope = `"ref_block_num":${(number - 1) % 2 ** 16},"ref_block_prefix":1,"expiration":"${timeOf(parentTime + 600)}"`;
    const transactions = signed.map(
      (text, place) =>
        `{${envelope},"operations":[${text()}],"extensions":[],"signatures":["${SIGNATURE}"],"transaction_id":${ids[place]}}`,
    );
    const rates = fees ? `[3,{"operation_flat_fee":${fees.flat},"bandwidth_kbytes_fee":${fees.perKilobyte}}]` : "";
    return `{"previous":"${this.idOf(number - 1)}","timestamp":"${timeOf(time)}","witness":"${nameOf(witness)}","extensions":[${rates}],"transactions":[${transactions}],"block_id":"${this.idOf(number)}","transaction_ids":[${ids}]}`;
  }

  private idOf(number: number): string {
    return HEX[number >>> 16] + HEX[number & 0xffff] + (number > 0 ? idOf(number, -1, 8) : "0".repeat(32));
  }

  private blockAt(number: number): MadeBlock {
    const index = Math.floor((number - 1) / STRETCH);
    let blocks = this.stretches.get(index);
    if (!blocks) {
      blocks = new Stretch(this.shape, index, { ...this.starts[index] }).blocks;
      this.stretches.set(index, blocks);
    }
    return blocks[(number - 1) % STRETCH];
  }
}
