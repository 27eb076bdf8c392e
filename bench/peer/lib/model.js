const { Column, Entity, PrimaryColumn } = require("typeorm");

const TYPES = {
  text: "account role op_type trx_id symbol vesting_symbol counterparty memo author permlink",
  integer: "block_num block_seq op_in_trx virtual_op",
  bigint: "trx_in_block",
  timestamptz: "timestamp",
  numeric: "amount vesting_amount",
  jsonb: "payload",
};

class Event {}

PrimaryColumn("text")(Event.prototype, "id");
for (const [type, columns] of Object.entries(TYPES)) {
  for (const column of columns.split(" ")) Column(type, { nullable: true })(Event.prototype, column);
}
Entity("events")(Event);

module.exports = { Event };
