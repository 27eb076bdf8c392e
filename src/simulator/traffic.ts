import type { Operation } from "../events/event.ts";
import type { Content } from "./blocks.ts";
import { pick, seededRandom } from "./random.ts";

export interface Traffic {
  seed: number;
  accounts: number;
  /** Further accounts, which together take only this share of the parts in operations. */
  dormant?: { accounts: number; share: number };
  /** Each block also has a transfer between the next two accounts, dormant or not, until all have had one. */
  rollCall?: boolean;
  /** Averages per block: wallet operations, and the votes, posts and custom_json that wallets do not see. */
  walletOperations: number;
  otherOperations: number;
  postBytes: number;
}

const WORDS = ["morning", "market", "garden", "photo", "river", "recipe", "travel", "notes", "music", "update", "café"];
const PROSE = 'A paragraph with "quotes", a [link](/somewhere), {braces} and the odd é, as posts have.\n\n';

export function accountName(rank: number): string {
  return `user-${rank}`;
}

/** Seeded blocks with a social chain's mix of operations. */
export function trafficContent(traffic: Traffic): (number: number, branch: number) => Content {
  return (number, branch) => {
    const draw = new Draw(seededRandom(traffic.seed, number, branch), traffic);
    const signed: Operation[] = [];
    const virtual: Operation[] = [];
    for (let left = draw.around(traffic.walletOperations); left > 0; left--) {
      if (draw.random() < 0.27) signed.push(draw.signed());
      else virtual.push(draw.virtual());
    }
    for (let left = draw.around(traffic.otherOperations); left > 0; left--) {
      signed.splice(Math.floor(draw.random() * (signed.length + 1)), 0, draw.other());
    }
    const transactions: Operation[][] = [];
    for (const operation of signed) {
      const shared = draw.random() < 0.1 ? transactions.at(-1) : undefined;
      if (shared) shared.push(operation);
      else transactions.push([operation]);
    }
    if (traffic.rollCall && 2 * number - 1 <= traffic.accounts + (traffic.dormant?.accounts ?? 0))
      transactions.push([draw.transfer(accountName(2 * number - 1), accountName(2 * number))]);
    return { transactions, virtual };
  };
}

class Draw {
  constructor(
    readonly random: () => number,
    private readonly traffic: Traffic,
  ) {}

  around(mean: number): number {
    return Math.floor(this.random() * 2 * mean + this.random());
  }

  signed(): Operation {
    const [roll, from, to] = [this.random(), this.account(), this.account()];
    if (roll < 0.45) return this.transfer(from, to);
    if (roll < 0.88)
      return ["claim_reward_balance", { account: from, reward_blurt: this.blurt(), reward_vests: this.vests() }];
    if (roll < 0.95) return ["transfer_to_vesting", { from, to, amount: this.blurt() }];
    return ["delegate_vesting_shares", { delegator: from, delegatee: to, vesting_shares: this.vests() }];
  }

  transfer(from: string, to: string): Operation {
    return ["transfer", { from, to, amount: this.blurt(), memo: this.words(this.around(3), " ") }];
  }

  virtual(): Operation {
    const [roll, account, author, permlink] = [this.random(), this.account(), this.account(), this.permlink()];
    if (roll < 0.8) {
      return [
        "curation_reward",
        { curator: account, reward: this.vests(), comment_author: author, comment_permlink: permlink },
      ];
    }
    const payout = { author, permlink, blurt_payout: this.blurt(), vesting_payout: this.vests() };
    if (roll < 0.93) return ["author_reward", payout];
    if (roll < 0.98) return ["comment_benefactor_reward", { benefactor: account, ...payout }];
    return [
      "fill_vesting_withdraw",
      { from_account: account, to_account: account, withdrawn: this.vests(), deposited: this.blurt() },
    ];
  }

  other(): Operation {
    const [roll, account, author, permlink] = [this.random(), this.account(), this.account(), this.permlink()];
    if (roll < 0.65) return ["vote", { voter: account, author, permlink, weight: 10_000 }];
    if (roll < 0.8) {
      const json = JSON.stringify(["follow", { follower: account, following: author, what: ["blog"] }]);
      return ["custom_json", { required_auths: [], required_posting_auths: [account], id: "follow", json }];
    }
    const body = PROSE.repeat(this.around(this.traffic.postBytes / PROSE.length));
    const post = { author, permlink, title: this.words(4, " "), body, json_metadata: '{"tags":["blurt"]}' };
    return ["comment", { parent_author: "", parent_permlink: "blurt", ...post }];
  }

  /** A long tail: the account of rank n is active in proportion to about 1/n. */
  private account(): string {
    const { accounts, dormant } = this.traffic;
    if (dormant && this.random() < dormant.share)
      return accountName(accounts + 1 + Math.floor(this.random() * dormant.accounts));
    return accountName(Math.floor((accounts + 1) ** this.random()));
  }

  private permlink(): string {
    return `${this.words(4, "-").replaceAll("é", "e")}-${Math.floor(this.random() * 1e6)}`;
  }

  private words(count: number, separator: string): string {
    return Array.from({ length: count }, () => pick(this.random, WORDS)).join(separator);
  }

  private blurt(): string {
    return `${this.decimal(3)} BLURT`;
  }

  private vests(): string {
    return `${this.decimal(6)} VESTS`;
  }

  private decimal(places: number): string {
    const fraction = String(Math.floor(this.random() * 10 ** places)).padStart(places, "0");
    return `${Math.floor(1000 ** this.random()) - 1}.${fraction}`;
  }
}
