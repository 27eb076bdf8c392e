-- Blocks that were taken on a node's word, without a comparison with get_block. A range may hold other blocks too.
create table unchecked_blocks (
  node text not null,
  first_block integer not null,
  last_block integer not null,
  primary key (node, first_block)
);
-- Who supplied these is not recorded. The next indexer puts them down to its own nodes.
insert into unchecked_blocks select '', first_block, last_block from block_runs;

-- Nodes whose history has differed from their own get_block. Every block from one is compared.
create table distrusted_nodes (node text primary key);

-- Blocks that a distrusted node supplied. They are in no run, and their rows stay only until they are loaded again.
create table doubted_blocks (
  first_block integer primary key,
  last_block integer not null
);

-- Writers call both of these while they hold the lock on indexer_state, so no other commit can come between.

create function record_unchecked(supplier text, first integer, last integer) returns void language plpgsql as $$
begin
  if exists (select from distrusted_nodes where node = supplier) then
    raise 'the node is distrusted' using errcode = 'WL001';
  end if;
  with touching as (
    delete from unchecked_blocks where node = supplier and first_block <= last + 1 and last_block >= first - 1 returning *
  )
  insert into unchecked_blocks select supplier, least(first, min(first_block)), greatest(last, max(last_block)) from touching;
end $$;

create function require_time_order(in_order boolean, stored_block integer) returns void language plpgsql as $$
begin
  if not in_order then
    raise '%', stored_block using errcode = 'WL002';
  end if;
end $$;
