import { RequestError } from "../../../contract/errors.ts";
import { type Asset, BLURT, fromUnits, parseAmount, toUnits, VESTS } from "../../../events/amounts.ts";
import type { TokenService } from "../../../generated/v2/wallet/v2/token_pb.ts";
import type { SeenHead } from "../../../node/pool/head-watch.ts";
import type { Implementation } from "../endpoint.ts";

const RATE = { decimals: 12 };

export function tokenService(
  upstream: (signal: AbortSignal) => Promise<SeenHead>,
): Implementation<typeof TokenService> {
  const at = ({ head, properties }: SeenHead) => ({ height: BigInt(head), time: `${properties.time}Z` });
  const vesting = (seen: SeenHead) => ({
    fund: figure(seen, "total_vesting_fund_blurt", BLURT),
    shares: figure(seen, "total_vesting_shares", VESTS),
  });
  return {
    getSupply: (_, signal) =>
      upstream(signal).then((seen) => ({ ...at(seen), supply: figure(seen, "current_supply", BLURT) })),
    getVestingFund: (_, signal) => upstream(signal).then((seen) => ({ ...at(seen), ...vesting(seen) })),
    async getVestingRate(_, signal) {
      const seen = await upstream(signal);
      const { fund, shares } = vesting(seen);
      if (toUnits(shares) === 0n) throw new RequestError("unavailable", "nothing is vested yet");
      const scale = 10n ** BigInt(RATE.decimals + VESTS.decimals - BLURT.decimals);
      return { ...at(seen), blurtPerVests: fromUnits((toUnits(fund) * scale) / toUnits(shares), RATE) };
    },
  };
}

function figure({ properties }: SeenHead, name: string, asset: Asset): string {
  const decimal = parseAmount(properties[name], asset);
  if (decimal === undefined) throw new RequestError("unavailable", `the node does not report ${name}`);
  return decimal;
}
