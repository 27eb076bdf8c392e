set local maintenance_work_mem = '256MB';

-- Serves the pages of what passed between two accounts. An operation's second event is found through its first, which
-- halves the index. In the three kinds of post reward, `other` is an author.
drop index events_by_counterparty;
create index events_by_counterparty on wallet_operation_events (lookup_key(stream, other, block_at(position)))
  where other is not null and stream & 1 = 0 and stream & 63 not between 26 and 30;
