-- Signed books: see docs/proof-format.md. All of it is derived, except `expected`.
-- The name sorts last, which is the order in which these rows are locked.
insert into projections (name, version) values ('statement', 3);

create table statement_state (
  -- The digest and root of the genesis accounts, once they are hashed.
  genesis jsonb,
  -- The books that a catch-up was given, which the ledger must reach, and its own roots at their height.
  expected jsonb,
  reached jsonb
);
create unique index on statement_state ((true));
insert into statement_state default values;

create table fact_segments (
  segment integer primary key,
  digest bytea not null
);

-- The recent statements. One is signed once the checkpoint of its height is.
create table statements (
  height integer primary key,
  roots jsonb not null,
  bucket_roots bytea not null,
  signed jsonb
);

-- An account's balances from this height until its next row. Null where they are those of the genesis.
create table stated_balances (
  height integer not null,
  bucket smallint not null,
  name text collate "C" not null,
  figures text,
  primary key (bucket, name, height)
);
create index on stated_balances (height);

-- The genesis accounts by their bucket in the tree, as lines of text.
create table genesis_buckets (
  bucket smallint primary key,
  root bytea not null,
  accounts text not null
);
