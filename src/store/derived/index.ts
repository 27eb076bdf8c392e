import { blockStreams } from "./block-streams.ts";
import { dailyRewards } from "./daily-rewards.ts";
import { hourlyCounts } from "./hourly-counts.ts";
import type { DerivedTable } from "./table.ts";

/** Writes, forks, repairs and audits all go through this list. */
export const DERIVED_TABLES: readonly DerivedTable[] = [blockStreams, dailyRewards, hourlyCounts];
