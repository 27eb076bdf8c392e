-- One row, apart from indexer_state so that sealing never holds up a writer.
create table seal_state (
  singleton boolean primary key default true check (singleton),
  segment_blocks integer not null default 1200,
  -- The last sealed block.
  height integer not null default 0,
  -- Rises with every repair, so that a sealer can tell that what it has read may have changed.
  epoch integer not null default 0,
  -- The lowest sealed block that has been repaired since.
  reseal_from integer,
  -- No account state at or below this height has an older one left.
  pruned_through integer not null default 0
);
insert into seal_state default values;

create table segments (
  segment integer primary key,
  digest bytea not null
);

-- The recent checkpoints. Older ones are deleted, with the account states that only they need.
create table checkpoints (
  height integer primary key,
  signed jsonb not null,
  -- The roots of the account tree's 4,096 buckets; the rest of the tree is computed when it is asked for.
  bucket_roots bytea not null
);

-- An account's state from this sealed height until its next row.
create table account_states (
  account_id integer not null,
  height integer not null,
  event_count integer not null,
  bucket smallint not null,
  head bytea not null,
  rewards text not null,
  primary key (account_id, height)
);
create index account_states_by_bucket on account_states (bucket);
create index account_states_by_height on account_states (height);

-- An account's state after every 64th of its events, from which the state after any other is a short replay.
create table chain_marks (
  account_id integer not null,
  block_num integer not null,
  block_seq integer not null,
  event_count integer not null,
  head bytea not null,
  rewards text not null,
  primary key (account_id, block_num, block_seq)
);
