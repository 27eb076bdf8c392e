-- The ledger's keys start with an era, and an account notes the kinds that have keys. So the ledger is built again.
truncate ledger_accounts, ledger_pages, ledger_keys, ledger_blocks;
update projections set epoch = epoch + 1, rewind_to = case when height > 0 then 0 else rewind_to end where name = 'ledger';
