-- The public key that signs this database's checkpoints. It is kept here because a repair can delete them all.
alter table seal_state add column signer text;
update seal_state set signer = (select signed ->> 'publicKey' from checkpoints order by height desc limit 1);
