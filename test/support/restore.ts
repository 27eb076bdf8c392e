import { OPERATIONS } from "../../src/events/operations.ts";

/** The node's operation, rebuilt from the first of its events. */
export function restoreOperation(event) {
  const rule = OPERATIONS[event.op_type];
  const layout = rule.variant && event.amount === null ? rule.variant : rule;
  const fields = [
    [layout.parties[0][0], event.account],
    [layout.parties[1]?.[0] ?? layout.counterparty, event.counterparty],
    [layout.amount, `${event.amount} ${event.symbol}`],
    [layout.vesting, `${event.vesting_amount} ${event.vesting_symbol}`],
    [layout.memo, event.memo],
    [layout.post?.[0], event.author],
    [layout.post?.[1], event.permlink],
    [layout.requestId, event.request_id],
  ];
  const body = Object.fromEntries(fields.filter(([field]) => field !== undefined));
  return [event.op_type, { ...body, ...JSON.parse(event.extra ?? "{}") }];
}
