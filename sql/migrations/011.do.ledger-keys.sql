-- Which pages of a long ledger hold an entry of some kind, direction, counterparty or memo: see src/store/ledger/keys.ts.
create table ledger_keys (key bigint primary key);

-- The stored pages have no keys, so they are built again from the stored facts.
update projections set version = 2, epoch = epoch + 1, rewind_to = case when height > 0 then 0 else rewind_to end
where name = 'ledger';
