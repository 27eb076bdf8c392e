-- What the ledger needs of a block besides its events. src/store/facts has the formats.
-- A row holds 1,024 blocks, as pieces that writers append. A later piece overrules an earlier one.

-- From get_ops_in_block, stored with the events: who was paid what for the block, and whether it has transactions.
create table block_production (
  bucket integer primary key,
  pieces bytea not null
);

-- The block at whose end each hardfork was applied.
create table hardforks (
  block_num integer primary key,
  hardfork smallint not null
);

-- From get_block, for irreversible blocks that have transactions: their sizes, who paid for them, and the fee rates.
create table block_transactions (
  bucket integer primary key,
  pieces bytea not null
);
alter table block_transactions alter pieces set storage external;
