// One stretch of blocks, made from the chain's totals before it and nothing else. So no sender ever runs short, and
// whoever claims rewards at all claims them before the stretch ends.
import { blurt, vests } from "../../src/simulator/books.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { electionIn } from "./election.ts";
import {
  ACTIVE,
  ELECTED,
  FOUNDER,
  GENESIS_ACCOUNTS,
  MISSED_SLOTS,
  nameOf,
  type Shape,
  STRETCH,
  TREASURY,
  userOf,
  WITNESSES,
} from "./shape.ts";

const [CLAIMERS, CLAIMS_FROM] = [50, STRETCH - 51];
/** What the elected witnesses set, and so the median of every round until headers state the rates. */
const VOTED_FEES = { flat: 55, perKilobyte: 20 };
const [ENVELOPE_BYTES, ASSET_BYTES] = [78, 16];
const [PROPOSALS, PROPOSERS_FROM] = [400, 101];
const MEMOS = ["", "", "thanks", "rent", "for the photo", "deposit 4471920"];
const PROSE = "A paragraph with a link, a picture and the news of the day, as posts have. ".repeat(64);

export interface Totals {
  time: number;
  supply: number;
  fund: number;
  shares: number;
  pendingFund: number;
  pendingShares: number;
}

export const HELD = ["balance", "vesting_shares", "reward_blurt_balance", "reward_vesting_balance"] as const;
const [BALANCE, VESTING, REWARD_BLURT, REWARD_VESTS] = HELD.keys();

/** Told of every change to a balance, by its place in `HELD`, and of every event. */
export interface Tally {
  add(account: number, field: number, units: number): void;
  /** One event for each of the accounts. `curated` are the VESTS of a curation reward. */
  count(block: number, accounts: number[], curated?: number): void;
}

/** An operation's JSON, which most blocks are never asked for. */
export type Text = () => string;

export interface MadeBlock {
  time: number;
  parentTime: number;
  witness: number;
  pay: number;
  fees: { flat: number; perKilobyte: number } | undefined;
  /** Each is a transaction of its own. */
  signed: Text[];
  virtual: Text[];
}

const share = (amount: number, of: number, per: number): number => Number((BigInt(amount) * BigInt(of)) / BigInt(per));
const textBytes = (length: number): number => length + (length < 128 ? 1 : 2);

export class Stretch {
  readonly blocks: MadeBlock[] = [];
  private readonly random: () => number;
  private readonly unclaimed = Array.from({ length: CLAIMERS }, () => ({ liquid: 0, shares: 0, backing: 0 }));
  private block: MadeBlock;
  private number: number;
  private hardfork: number;

  /** It brings `totals` to its end. */
  constructor(
    private readonly shape: Shape,
    index: number,
    private readonly totals: Totals,
    private readonly tally?: Tally,
  ) {
    this.random = seededRandom(7, index);
    for (let place = 0; place < STRETCH; place++) this.makeBlock(index * STRETCH + place + 1, place);
  }

  private makeBlock(number: number, place: number): void {
    const { totals, random, shape } = this;
    const [parentTime, hardfork, round] = [totals.time, shape.hardforkAt(number), Math.floor((number - 1) / 21)];
    do totals.time += 3;
    while (random() < MISSED_SLOTS);
    const isBackup = number % 21 === ELECTED;
    const witness = isBackup ? ELECTED + (round % (WITNESSES - ELECTED)) : number % 21;
    const fees = hardfork >= 4 ? { flat: 48 + (round % 5), perKilobyte: 200 } : undefined;
    const signed = number <= 2 * WITNESSES ? electionIn(number, VOTED_FEES) : [];
    this.block = { time: totals.time, parentTime, witness, pay: 0, fees, signed, virtual: [] };
    this.number = number;
    this.hardfork = hardfork;
    this.blocks.push(this.block);

    // The claims come on top.
    const events = shape.eventsPerBlock(number) - 0.03;
    for (let left = this.around(0.9 * events); left > 0; left--) this.speak();
    for (let left = this.around(0.125 * events); left > 0; left--) this.spend();
    if (place >= CLAIMS_FROM && place < CLAIMS_FROM + CLAIMERS) this.claim(place - CLAIMS_FROM);
    if (hardfork >= 1 && random() * shape.blocks < PROPOSALS) this.propose();
    this.inflate(isBackup ? 5 : 1);
    // Hardfork 4 paid no posts.
    for (let left = hardfork === 4 ? 0 : this.around(0.75 * events); left > 0; left--) this.reward(place < CLAIMS_FROM);
    if (number !== shape.hardforks[hardfork]) return;
    this.block.virtual.push(() => `["hardfork",{"hardfork_id":${hardfork + 1}}]`);
    if (hardfork + 1 < 9) return;
    this.tally?.add(FOUNDER, BALANCE, -35e9);
    totals.supply -= 35e9;
  }

  /** None in most blocks, and a few in some. */
  private around(mean: number): number {
    let count = 0;
    while (this.random() < mean / (1 + mean)) count++;
    return count;
  }

  /** The user of rank n is active in proportion to about 1/n. */
  private active(): number {
    return userOf(Math.floor((ACTIVE + 1) ** this.random()));
  }

  private anyone(): number {
    const first = userOf(ACTIVE + 1);
    return this.random() < 0.01 ? first + Math.floor(this.random() * (GENESIS_ACCOUNTS - first)) : this.active();
  }

  private permlink(): string {
    return `notes-from-the-market-garden-${Math.floor(this.random() * 1e6)}`;
  }

  /** `strings` are the operation's, and `bytes` its other fields'. */
  private sign(payer: number, strings: string[], bytes: number, text: Text): void {
    this.block.signed.push(text);
    if (this.hardfork < 1) return;
    const { flat, perKilobyte } = this.block.fees ?? VOTED_FEES;
    const size = strings.reduce((sum, { length }) => sum + textBytes(length), ENVELOPE_BYTES + 1 + bytes);
    const fee = flat + Math.max(1, Math.floor((perKilobyte * size) / 1024));
    this.tally?.add(payer, BALANCE, -fee);
    if (this.hardfork < 4) this.tally?.add(TREASURY, BALANCE, fee);
    else this.totals.supply -= fee;
  }

  private speak(): void {
    const [account, permlink] = [this.active(), this.permlink()];
    const name = nameOf(account);
    if (this.random() < 0.88) {
      const author = nameOf(this.active());
      this.sign(
        account,
        [name, author, permlink],
        2,
        () => `["vote",{"voter":"${name}","author":"${author}","permlink":"${permlink}","weight":10000}]`,
      );
      return;
    }
    const body = PROSE.slice(0, Math.floor(this.random() * PROSE.length));
    const post = () =>
      `"author":"${name}","permlink":"${permlink}","title":"News","body":"${body}","json_metadata":"{}"`;
    this.sign(
      account,
      ["", "blurt", name, permlink, "News", body, "{}"],
      0,
      () => `["comment",{"parent_author":"","parent_permlink":"blurt",${post()}}]`,
    );
  }

  private spend(): void {
    const { totals, tally, random } = this;
    const [sender, amount] = [this.active(), Math.floor(20_000 ** random())];
    const from = nameOf(sender);
    tally?.add(sender, BALANCE, -amount);
    if (random() < 0.1) {
      this.sign(
        sender,
        [from, from],
        ASSET_BYTES,
        () => `["transfer_to_vesting",{"from":"${from}","to":"${from}","amount":"${blurt(amount)}"}]`,
      );
      tally?.count(this.number, [sender, sender]);
      this.vest(sender, amount, share(amount, totals.shares, totals.fund));
      return;
    }
    const [receiver, memo] = [this.anyone(), MEMOS[Math.floor(random() * MEMOS.length)]];
    const to = nameOf(receiver);
    this.sign(
      sender,
      [from, to, memo],
      ASSET_BYTES,
      () => `["transfer",{"from":"${from}","to":"${to}","amount":"${blurt(amount)}","memo":"${memo}"}]`,
    );
    tally?.count(this.number, [sender, receiver]);
    tally?.add(receiver, BALANCE, amount);
  }

  private vest(account: number, amount: number, shares: number): void {
    this.totals.fund += amount;
    this.totals.shares += shares;
    this.tally?.add(account, VESTING, shares);
  }

  private claim(claimer: number): void {
    const [{ liquid, shares, backing }, account] = [this.unclaimed[claimer], userOf(claimer + 1)];
    if (shares === 0) return;
    const name = nameOf(account);
    this.sign(
      account,
      [name],
      2 * ASSET_BYTES,
      () =>
        `["claim_reward_balance",{"account":"${name}","reward_blurt":"${blurt(liquid)}","reward_vests":"${vests(shares)}"}]`,
    );
    this.owe(account, -liquid, -backing, -shares);
    this.vest(account, backing, shares);
    this.tally?.add(account, BALANCE, liquid);
    this.tally?.count(this.number, [account]);
  }

  private owe(account: number, liquid: number, backing: number, shares: number): void {
    this.totals.pendingFund += backing;
    this.totals.pendingShares += shares;
    this.tally?.add(account, REWARD_BLURT, liquid);
    this.tally?.add(account, REWARD_VESTS, shares);
  }

  private propose(): void {
    const [account, fee] = [
      userOf(PROPOSERS_FROM + Math.floor(this.random() * 100)),
      this.hardfork < 8 ? 10_000 : 1_000_000,
    ];
    const name = nameOf(account);
    const terms = `"start_date":"2030-01-01T00:00:00","end_date":"2031-01-01T00:00:00","daily_pay":"1.000 BLURT"`;
    this.sign(
      account,
      [name, name, "A plan", "a-plan"],
      8 + ASSET_BYTES + 1,
      () =>
        `["create_proposal",{"creator":"${name}","receiver":"${name}",${terms},"subject":"A plan","permlink":"a-plan","extensions":[]}]`,
    );
    this.tally?.add(account, BALANCE, -fee);
    this.tally?.add(TREASURY, BALANCE, fee);
  }

  private inflate(weight: number): void {
    const { totals, block } = this;
    const issue = Math.floor((totals.supply * Math.max(95, 978 - Math.floor(this.number / 250_000))) / 105_120_000_000);
    const [posts, holders, treasury] = [
      Math.floor((issue * 65) / 100),
      Math.floor((issue * 15) / 100),
      Math.floor(issue / 10),
    ];
    const pay = Math.floor(((issue - posts - holders - treasury) * 21 * weight) / 25);
    totals.supply += posts + holders + treasury + pay;
    totals.fund += holders;
    this.tally?.add(TREASURY, BALANCE, treasury);
    block.pay = share(pay, totals.shares, totals.fund);
    this.vest(block.witness, pay, block.pay);
  }

  private reward(canBeClaimed: boolean): void {
    const { totals, random } = this;
    let account = this.anyone();
    while (!canBeClaimed && account <= userOf(CLAIMERS)) account = this.anyone();
    const [roll, backing, permlink] = [random(), Math.floor(30_000 ** random()), this.permlink()];
    const shares = share(backing, totals.shares + totals.pendingShares, totals.fund + totals.pendingFund);
    const [name, author, isCuration] = [nameOf(account), nameOf(this.active()), roll < 0.8];
    const liquid = !isCuration && roll < 0.95 && this.hardfork >= 7 ? backing >> 2 : 0;
    this.owe(account, liquid, backing, shares);
    this.tally?.count(this.number, [account], isCuration ? shares : undefined);
    const open = this.unclaimed[account - WITNESSES];
    if (open)
      Object.assign(open, {
        liquid: open.liquid + liquid,
        shares: open.shares + shares,
        backing: open.backing + backing,
      });
    this.block.virtual.push(() => {
      if (isCuration)
        return `["curation_reward",{"curator":"${name}","reward":"${vests(shares)}","comment_author":"${author}","comment_permlink":"${permlink}"}]`;
      const payout = `"permlink":"${permlink}","blurt_payout":"${blurt(liquid)}","vesting_payout":"${vests(shares)}"`;
      return roll < 0.95
        ? `["author_reward",{"author":"${name}",${payout}}]`
        : `["comment_benefactor_reward",{"benefactor":"${name}","author":"${author}",${payout}}]`;
    });
  }
}
