-- The newest balances, adjustments included, in the assets' smallest units: see src/store/balances.
-- An account that is as the genesis file has it needs no row.
create table account_balances (
  name text collate "C" primary key,
  balance numeric not null,
  savings_balance numeric not null,
  reward_blurt_balance numeric not null,
  pending_savings_balance numeric not null,
  escrow_balance numeric not null,
  vesting_shares numeric not null,
  reward_vesting_balance numeric not null,
  delegated_vesting_shares numeric not null,
  received_vesting_shares numeric not null,
  blurt numeric generated always as (balance + savings_balance + reward_blurt_balance + pending_savings_balance + escrow_balance) stored,
  vests numeric generated always as (vesting_shares + reward_vesting_balance) stored
);
-- What is owned, at the first vesting rate.
create index on account_balances ((blurt * 1000 + vests) desc, blurt desc, name) where blurt * 1000 + vests > 0;
create index on account_balances (balance desc, name) where balance > 0;
create index on account_balances (savings_balance desc, name) where savings_balance > 0;
create index on account_balances (vesting_shares desc, name) where vesting_shares > 0;
create index on account_balances (delegated_vesting_shares desc, name) where delegated_vesting_shares > 0;
create index on account_balances (received_vesting_shares desc, name) where received_vesting_shares > 0;

-- Whose rows are out of date. A name may stand twice, so that no writer waits for another.
create table stale_balances (name text collate "C" not null);

-- One row: the block of those balances, and the ledger and the checks that they were read from.
create table balances_state (
  block_num integer not null,
  vesting_rate numeric not null,
  epoch integer not null,
  generation integer not null
);
create unique index on balances_state ((true));

-- Empty from when the ledger is to be built again, or its checks are forgotten, until the balances have followed.
create view valid_balances_state as
select block_num, vesting_rate from balances_state
where (epoch, generation) = (
  (select epoch from projections where name = 'ledger' and rewind_to is null), (select generation from check_state));

create view wallet_balances as
select name as account, block_num, round(blurt * 0.001 + vests * 0.000001 * vesting_rate * 0.000000000001, 3) as owned,
  balance * 0.001 as balance, savings_balance * 0.001 as savings_balance, reward_blurt_balance * 0.001 as reward_blurt_balance,
  pending_savings_balance * 0.001 as pending_savings_balance, escrow_balance * 0.001 as escrow_balance,
  vesting_shares * 0.000001 as vesting_shares, reward_vesting_balance * 0.000001 as reward_vesting_balance,
  delegated_vesting_shares * 0.000001 as delegated_vesting_shares, received_vesting_shares * 0.000001 as received_vesting_shares,
  vesting_rate * 0.000000000001 as vesting_rate
from valid_balances_state, (
  select * from account_balances
  union all
  select name, balance, 0, 0, 0, 0, power * 1000::numeric, 0, 0, 0, balance, power * 1000::numeric
  from ledger_genesis genesis where not exists (select from account_balances where name = genesis.name)
) held;
