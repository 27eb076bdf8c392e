-- One row for each piece of work that goes in block order. A projection's migration inserts its row.
create table projections (
  name text primary key,
  -- The last block that it has taken in.
  height integer not null default 0,
  -- Rises with every repair, so that a step can tell that what it has read may have changed.
  epoch integer not null default 0,
  -- It must go back to this block, or further, before it goes on.
  rewind_to integer,
  -- The version of the rules that made what it has stored.
  version integer not null
);
insert into projections select 'seal', height, epoch, reseal_from - 1, 1 from seal_state;
alter table seal_state drop column height, drop column epoch, drop column reseal_from;
