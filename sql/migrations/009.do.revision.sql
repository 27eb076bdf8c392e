-- Changes whenever something that was stored is taken back, so that a reader can tell that what it remembers still holds.
-- Random, because a counter could come to the same value again after a restore.
alter table indexer_state add column revision uuid not null default gen_random_uuid();

-- As before, but PL/pgSQL keeps its plans, where an SQL function is planned again at each call.
create or replace function time_of_block(wanted integer) returns timestamptz language plpgsql stable as $$
begin
  return (
    select block_time + (wanted - block_num) * interval '3 seconds'
    from block_clock where block_num <= wanted order by block_num desc limit 1);
end
$$;

create or replace function first_block_from(moment timestamptz) returns integer language plpgsql stable as $$
begin
  return coalesce((
    select least(
      mark.block_num + ceil((date_part('epoch', moment) - date_part('epoch', mark.block_time)) / 3),
      (select min(block_num) from block_clock where block_num > mark.block_num),
      2147483647
    )::integer
    from block_clock mark where block_time < moment order by block_time desc, block_num desc limit 1
  ), 0);
end
$$;
