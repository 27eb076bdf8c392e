-- Events move to a row of eight columns, the most whose nulls fit in the row header. src/store/event-row.ts explains them.

set local maintenance_work_mem = '256MB';
set local work_mem = '64MB';

-- With the tables under it, and before any work that a wait could waste.
lock table wallet_events;

create function position_of(block integer, seq integer) returns bigint language sql immutable parallel safe
  return (block::bigint << 32) | seq;
create function block_at(place bigint) returns integer language sql immutable parallel safe
  return (place >> 32)::integer;
create function seq_at(place bigint) returns integer language sql immutable parallel safe
  return (place & 2147483647)::integer;
create function unix_time(seconds integer) returns bigint language sql immutable parallel safe
  return seconds + 2147483648;
create function trx_id_in(origin bytea) returns text language sql immutable parallel safe
  return case when get_byte(origin, 0) = 35 then encode(substring(origin from 2 for 20), 'hex') end;
create function details_in(origin bytea) returns text language sql stable parallel safe
  return convert_from(case when get_byte(origin, 0) = 35 then substring(origin from 22) else origin end, 'UTF8');

-- A hash of a stream and a value, and below it a block number: one short index key that keeps their events in block order.
create function lookup_key(stream integer, value text, block integer) returns bigint language sql immutable parallel safe
  return (hashtextextended(value collate "C", stream) & -4294967296) | block;

-- A stream is an account's id times 64, plus a kind.
alter table accounts alter id set maxvalue 33554431;

drop table daily_rewards, block_keys;
alter table wallet_operation_events rename to old_events;
alter table old_events drop constraint wallet_operation_events_pkey;
drop index events_by_counterparty, events_by_transaction;

-- There are no foreign keys: each would cost a look-up per row.
create table wallet_operation_events (
  position bigint not null,
  stream integer not null,
  seconds integer not null,
  amount numeric(30, 6),
  vesting_amount numeric(30, 6),
  other text collate "C",
  note bytea,
  origin bytea not null
);

-- The events with names in place of numbers, for queries by hand.
-- Replaced in place, which keeps the grants on it and the views that read it.
create or replace view wallet_events as
select
  account.name as account,
  case type
    when 7 then 'owner' when 10 then 'owner' when 11 then 'owner' when 12 then 'owner'
    when 5 then 'receiver' when 8 then 'receiver' when 20 then 'receiver'
    when 13 then 'author' when 14 then 'curator' when 15 then 'beneficiary'
    when 9 then (array['delegator', 'delegatee'])[side + 1]
    else (array['sender', 'receiver'])[side + 1]
  end as role,
  (array[
    'transfer', 'transfer_to_savings', 'transfer_from_savings', 'cancel_transfer_from_savings',
    'fill_transfer_from_savings', 'transfer_to_vesting', 'withdraw_vesting', 'fill_vesting_withdraw',
    'delegate_vesting_shares', 'return_vesting_delegation', 'claim_reward_balance', 'interest', 'author_reward',
    'curation_reward', 'comment_benefactor_reward', 'escrow_transfer', 'escrow_approve', 'escrow_dispute',
    'escrow_release', 'proposal_pay'
  ])[type] as op_type,
  block_at(position) as block_num,
  seq_at(position) as block_seq,
  trx_id_in(origin) as trx_id,
  substring(details_in(origin) from '^(\d+),')::integer as trx_in_block,
  coalesce(substring(details_in(origin) from '^\d+,(\d+)')::integer, 0) as op_in_trx,
  coalesce(substring(details_in(origin) from '^(\d+)(?![\d,])')::integer, 0) as virtual_op,
  to_timestamp(unix_time(seconds)) as "timestamp",
  round(amount, 3) as amount,
  vesting_amount,
  case when type not between 13 and 15 then other end as counterparty,
  case when type not between 13 and 15 then note_text end as memo,
  case when type between 13 and 15 then other end as author,
  case when type between 13 and 15 then note_text end as permlink,
  substring(details_in(origin) from '^[\d,]+r(\d+)')::bigint as request_id,
  substring(details_in(origin) from ' (.*)') as extra
from accounts account
join wallet_operation_events e on e.stream between account.id * 64 and account.id * 64 + 63 and e.stream / 64 = account.id,
lateral (
  select (stream & 63) / 2 as type, stream & 1 as side,
    -- Text with a NUL in it is shown escaped.
    case when position('\x00' in note) > 0 then encode(note, 'escape') else convert_from(note, 'UTF8') end as note_text
) unpacked;

-- A trial, so that an operator's view on the old table stops the migration before the copy and not after it.
do $$
begin
  drop table old_events;
  raise sqlstate 'WL000';
exception when sqlstate 'WL000' then null;
end $$;

insert into wallet_operation_events
select
  position_of(block_num, block_seq),
  account_id * 64 + op_type * 2 + (role in (2, 4) and op_type not in (5, 8, 20))::integer,
  least(greatest(date_part('epoch', "timestamp"), 0), 4294967295) - 2147483648,
  amount,
  vesting_amount,
  other.name,
  coalesce(memo, permlink),
  coalesce('#'::bytea || trx_id, '') || convert_to(
    case when trx_id is null then coalesce(virtual_op, 0)::text else concat(trx_in_block, ',', op_in_trx) end
      || coalesce('r' || request_id, '') || coalesce(' ' || extra, ''), 'UTF8')
from old_events left join accounts other on other.id = coalesce(counterparty_id, author_id);

-- Serves every page: an account's history is the merge of its streams.
alter table wallet_operation_events add primary key (stream, position);

-- Serves the pages of what passed between two accounts. In the three kinds of post reward, `other` is an author.
create index events_by_counterparty on wallet_operation_events (lookup_key(stream, other, block_at(position)))
  where other is not null and stream & 63 not between 26 and 30;

-- Finds a transaction's block. A prefix of its id is enough, and so is the first event of each operation.
create index events_by_transaction on wallet_operation_events (substring(origin from 2 for 6))
  where get_byte(origin, 0) = 35 and stream & 1 = 0;

-- The tables below are derived from the events. Each has its file in src/store/derived.

-- For each 64 blocks, the streams that have events in them, and perhaps more.
create table block_streams (
  bucket integer primary key,
  streams integer[] not null
);
alter table block_streams alter streams set storage external;
insert into block_streams
select block_at(position) / 64, array_agg(distinct stream) from wallet_operation_events group by 1;

-- The reward streams that are long enough to keep sums for, and their sums for each UTC day since 1970.
create table summed_streams (stream integer primary key);
create table daily_rewards (
  stream integer not null,
  day integer not null,
  count integer not null,
  amount numeric not null,
  vesting_amount numeric not null,
  primary key (stream, day)
) with (fillfactor = 90);
insert into summed_streams
select stream from wallet_operation_events where stream & 63 in (22, 26, 28, 30) group by 1 having count(*) >= 256;
insert into daily_rewards
select stream, unix_time(seconds) / 86400, count(*), coalesce(sum(amount), 0), coalesce(sum(vesting_amount), 0)
from wallet_operation_events join summed_streams using (stream) group by 1, 2;

-- Whoever could read the events can read the tables that take their place.
do $$
declare
  reader text;
begin
  for reader in
    select case grantee when 0 then 'public' else grantee::regrole::text end
    from pg_class, aclexplode(relacl) where oid = 'old_events'::regclass and privilege_type = 'SELECT'
  loop
    execute 'grant select on wallet_operation_events, block_streams, summed_streams, daily_rewards to ' || reader;
  end loop;
end $$;

drop table old_events;

analyze wallet_operation_events, block_streams, summed_streams, daily_rewards;
