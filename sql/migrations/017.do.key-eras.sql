-- The ledger's keys start with an era, and an account notes the kinds that have keys. So the ledger is built again.
truncate ledger_accounts, ledger_pages, ledger_keys, ledger_blocks;
update projections set epoch = epoch + 1, rewind_to = case when height > 0 then 0 else rewind_to end where name = 'ledger';

-- These rows are wide and only read by key. At its default, each ANALYZE would hold 30,000 of them in memory.
do $$
declare
  change text;
begin
  for change in
    select format('alter table %s alter %I set statistics 5', attrelid::regclass, attname) from pg_attribute
    where attnum > 0 and not attisdropped and attrelid = any(
      '{ledger_accounts, ledger_pages, ledger_blocks, block_production, block_transactions, block_streams}'::regclass[])
  loop
    execute change;
  end loop;
end $$;
