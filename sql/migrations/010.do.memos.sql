set local maintenance_work_mem = '256MB';

-- Serves the pages of an account's events with one memo. In the three kinds of post reward, `note` is a permlink.
create index events_by_memo on wallet_operation_events (lookup_key(stream, encode(note, 'hex'), block_at(position)))
  where note <> '' and stream & 63 not between 26 and 30;
