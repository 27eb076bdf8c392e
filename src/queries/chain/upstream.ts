import { RequestError } from "../../contract/errors.ts";
import { type Asset, BLURT, fromUnits, parseAmount, toUnits, VESTS } from "../../events/amounts.ts";
import type { HeadWatch, SeenHead } from "../../node/pool/head-watch.ts";
import type { IndexState } from "./index-state.ts";

const RATE = { decimals: 12 };

/** What the nodes say now. Only a node of the stored chain is heard. */
export class Upstream {
  constructor(
    private readonly index: IndexState,
    private readonly heads: HeadWatch,
  ) {}

  async head(signal: AbortSignal): Promise<SeenHead> {
    const seen = await this.heads.head((await this.index.window(signal)).chainId);
    if (seen) return seen;
    throw new RequestError("unavailable", "no node answers");
  }

  async supply(signal: AbortSignal) {
    const seen = await this.head(signal);
    return { ...momentOf(seen), supply: figure(seen, "current_supply", BLURT) };
  }

  async vestingFund(signal: AbortSignal) {
    const seen = await this.head(signal);
    const fund = figure(seen, "total_vesting_fund_blurt", BLURT);
    return { ...momentOf(seen), fund, shares: figure(seen, "total_vesting_shares", VESTS) };
  }

  async vestingRate(signal: AbortSignal) {
    const { fund, shares, ...moment } = await this.vestingFund(signal);
    if (toUnits(shares) === 0n) throw new RequestError("unavailable", "nothing is vested yet");
    const scale = 10n ** BigInt(RATE.decimals + VESTS.decimals - BLURT.decimals);
    return { ...moment, blurtPerVests: fromUnits((toUnits(fund) * scale) / toUnits(shares), RATE) };
  }
}

function momentOf({ head, properties }: SeenHead) {
  return { height: head, time: `${properties.time}Z` };
}

function figure({ properties }: SeenHead, name: string, asset: Asset): string {
  const decimal = parseAmount(properties[name], asset);
  if (decimal === undefined) throw new RequestError("unavailable", `the node does not report ${name}`);
  return decimal;
}
