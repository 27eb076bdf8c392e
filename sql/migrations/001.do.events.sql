-- One row. Writers lock it last, to change coverage one at a time.
create table indexer_state (
  singleton boolean primary key default true check (singleton),
  chain_id text,
  -- The last block that the tail has stored or stepped over.
  checkpoint integer not null default 0,
  -- How many blocks audits have replaced.
  repaired_blocks integer not null default 0
);
insert into indexer_state default values;

-- The stored blocks, as runs that neither touch nor overlap.
create table block_runs (
  first_block integer primary key,
  last_block integer not null check (last_block >= first_block),
  exclude using gist (int4range(first_block, last_block, '[]') with &&)
);

-- Stored blocks that a fork could still replace. Every other stored block is irreversible.
create table reversible_blocks (
  block_num integer primary key,
  block_id text not null,
  previous_id text not null
);

-- Blocks come every 3 seconds, so a row is needed only where that beat breaks or a write starts on its own.
create table block_clock (
  block_num integer primary key,
  block_time timestamptz not null
);
create index block_clock_by_time on block_clock (block_time, block_num);

-- The time of a stored block.
create function time_of_block(wanted integer) returns timestamptz language sql stable as $$
  select block_time + (wanted - block_num) * interval '3 seconds'
  from block_clock where block_num <= wanted order by block_num desc limit 1
$$;

-- Stored blocks below the result are older than the moment; all others are not.
create function first_block_from(moment timestamptz) returns integer language sql stable as $$
  select coalesce((
    select least(
      mark.block_num + ceil((extract(epoch from moment) - extract(epoch from mark.block_time)) / 3),
      (select min(block_num) from block_clock where block_num > mark.block_num),
      2147483647
    )::integer
    from block_clock mark where block_time < moment order by block_time desc, block_num desc limit 1
  ), 0)
$$;

create table accounts (
  id integer generated always as identity (maxvalue 67108863) primary key,
  name text collate "C" not null unique
);

-- Columns are ordered by alignment. There are no foreign keys: each would cost a look-up per row.
create table wallet_operation_events (
  "timestamp" timestamptz not null,
  block_num integer not null,
  block_seq integer not null,
  account_id integer not null,
  op_type smallint not null,
  role smallint not null,
  -- Either virtual_op is set, or trx_in_block, op_in_trx and trx_id are.
  virtual_op integer,
  trx_in_block integer,
  op_in_trx integer,
  counterparty_id integer,
  author_id integer,
  request_id bigint,
  amount numeric(30, 6),
  vesting_amount numeric(30, 6),
  trx_id bytea,
  -- UTF-8. Not text, which cannot hold NUL.
  memo bytea,
  permlink bytea,
  -- JSON of the operation's fields that no column holds; on its first event only.
  extra text,
  -- Serves every page: an account's history is the merge of its types.
  primary key (account_id, op_type, block_num, block_seq)
);

-- Finds a block's events: for each 64 blocks, every account_id * 32 + op_type that they hold, and perhaps more.
-- An index on block_num would take a fifth of the time of each COPY, and three times the disk.
create table block_keys (
  bucket integer primary key,
  keys integer[] not null
);
alter table block_keys alter keys set storage external;

-- Serves the pages of what passed between two accounts.
create index events_by_counterparty on wallet_operation_events (account_id, counterparty_id, op_type, block_num)
  where counterparty_id is not null;

-- Finds a transaction's block. A prefix is enough, and so is one side of each operation: not receiver or delegatee.
create index events_by_transaction on wallet_operation_events (substring(trx_id for 6))
  where trx_id is not null and role not in (2, 4);

-- Sums of the reward events of each UTC day, kept in the transaction that writes the events.
-- One row for all four types takes fewer writes and less disk than one for each. Null means none.
create table daily_rewards (
  account_id integer not null,
  day date not null,
  author_count integer,
  curation_count integer,
  benefactor_count integer,
  claim_count integer,
  author_amount numeric,
  author_vesting numeric,
  curation_amount numeric,
  curation_vesting numeric,
  benefactor_amount numeric,
  benefactor_vesting numeric,
  claim_amount numeric,
  claim_vesting numeric,
  primary key (account_id, day)
) with (fillfactor = 90);

-- How many events each UTC hour holds, kept like the daily sums.
create table hourly_counts (
  hour timestamptz not null,
  count integer not null,
  op_type smallint not null,
  primary key (hour, op_type)
);

-- Shards that a backfill is working on. Its owner renews each lease; one that runs out is anyone's.
create table backfill_leases (
  first_block integer not null,
  last_block integer not null,
  owner text primary key,
  expires_at timestamptz not null,
  exclude using gist (int4range(first_block, last_block, '[]') with &&)
);

-- The events with names in place of numbers, for queries by hand.
create view wallet_events as
select
  account.name as account,
  (array['sender', 'receiver', 'delegator', 'delegatee', 'author', 'curator', 'owner', 'beneficiary'])[e.role] as role,
  (array[
    'transfer', 'transfer_to_savings', 'transfer_from_savings', 'cancel_transfer_from_savings',
    'fill_transfer_from_savings', 'transfer_to_vesting', 'withdraw_vesting', 'fill_vesting_withdraw',
    'delegate_vesting_shares', 'return_vesting_delegation', 'claim_reward_balance', 'interest', 'author_reward',
    'curation_reward', 'comment_benefactor_reward', 'escrow_transfer', 'escrow_approve', 'escrow_dispute',
    'escrow_release', 'proposal_pay'
  ])[e.op_type] as op_type,
  e.block_num,
  e.block_seq,
  encode(e.trx_id, 'hex') as trx_id,
  e.trx_in_block,
  coalesce(e.op_in_trx, 0) as op_in_trx,
  coalesce(e.virtual_op, 0) as virtual_op,
  e."timestamp",
  round(e.amount, 3) as amount,
  e.vesting_amount,
  counterparty.name as counterparty,
  -- Text with a NUL in it is shown escaped.
  case when position('\x00' in e.memo) > 0 then encode(e.memo, 'escape') else convert_from(e.memo, 'UTF8') end as memo,
  author.name as author,
  case when position('\x00' in e.permlink) > 0 then encode(e.permlink, 'escape')
    else convert_from(e.permlink, 'UTF8') end as permlink,
  e.request_id,
  e.extra
from wallet_operation_events e
join accounts account on account.id = e.account_id
left join accounts counterparty on counterparty.id = e.counterparty_id
left join accounts author on author.id = e.author_id;
