-- The ledger. src/store/ledger has the packed formats.
insert into projections (name, version) values ('ledger', 1);

-- Facts, which a rebuild keeps: the accounts of the genesis file, and each check that found something to book.
create table ledger_genesis (
  name text collate "C" primary key,
  balance bigint not null,
  power bigint not null
);
create table ledger_checks (
  block_num integer not null,
  id bigint generated always as identity,
  account text not null,
  -- The account's last check that agreed with the node, or 0.
  agreed_block integer not null,
  balances bytea not null,
  primary key (block_num, id)
);

-- The rest is derived. One row: the chain's funds and rates, and which genesis file is stored.
create table ledger_state (state text not null);
create unique index on ledger_state ((true));

-- Each account's newest state, with the entries that do not fill a page yet.
create table ledger_accounts (
  name text collate "C" primary key,
  -- It has moved since it was last compared with the node.
  due boolean not null,
  corrected boolean not null,
  state bytea not null
) with (toast_tuple_target = 8160);
create index on ledger_accounts (name) where due;
create index on ledger_accounts (name) where corrected;

-- 32 entries of one account, after its sums up to there. A page never changes.
create table ledger_pages (
  first_block integer not null,
  page integer not null,
  -- A bit for each kind of entry in it.
  kinds bigint not null,
  account text collate "C" not null,
  entries bytea not null,
  primary key (account, first_block, page)
) with (toast_tuple_target = 8160);

-- Up to 256 blocks of one day: their times, vesting rates, witness pay and treasury funding.
create table ledger_blocks (
  first_block integer primary key,
  last_block integer not null,
  first_time bigint not null,
  last_time bigint not null,
  last_rate numeric not null,
  blocks bytea not null
) with (toast_tuple_target = 8160);
create index on ledger_blocks (first_time, first_block);
