// The words that the page and the workbook share.
import type { INCOME_KINDS } from "../ledger/entry.ts";
import type { Movement } from "../ledger/movement.ts";

export type IncomeKind = (typeof INCOME_KINDS)[number];

export const INCOME_LABELS: Record<IncomeKind, string> = {
  author_reward: "Author rewards",
  curation_reward: "Curation rewards",
  comment_benefactor_reward: "Beneficiary rewards",
  producer_reward: "Witness pay",
  treasury_funding: "Treasury funding",
  proposal_pay: "Proposal pay",
  interest: "Interest",
};

export const MOVEMENT_LABELS: Record<Movement["effect"], string> = {
  opening: "Opening balance",
  earned: "Earned",
  fee: "Fees",
  moved_in: "Came in",
  moved_out: "Went out",
  moved_within: "Own funds",
  announced: "Notice only",
};

export const GAIN_LABEL = "Gain on Blurt Power";
export const PRICE_CHANGE_LABEL = "Change in the price of BLURT";
export const CLOSING_LABEL = "Closing balance";
