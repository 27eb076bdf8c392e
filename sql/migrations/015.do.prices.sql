-- Daily prices of one BLURT, from the operator's files.
create table currencies (
  currency text collate "C" primary key,
  -- The demo's.
  made_up boolean not null,
  -- Counts the imports, so that a reader can tell that what it remembers still holds.
  imports integer not null
);
create table prices (
  currency text collate "C" not null references currencies,
  day date not null,
  price numeric not null check (price > 0),
  primary key (currency, day)
);
