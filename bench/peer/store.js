// Stores ready rows as a Subsquid processor does: one transaction for each batch. Prints the seconds that it took.
const { readFileSync } = require("node:fs");
const { TypeormDatabase } = require("@subsquid/typeorm-store");
const { Event } = require("./lib/model.js");

async function main() {
  const batches = JSON.parse(readFileSync(process.argv[2], "utf8"));
  const database = new TypeormDatabase({ projectDir: __dirname, supportHotBlocks: false });
  let prevHead = await database.connect();
  const startedAt = performance.now();
  for (const rows of batches) {
    const nextHead = { height: prevHead.height + 1, hash: `0x${prevHead.height + 1}` };
    const events = rows.map((row) => Object.assign(new Event(), row, { id: `${row.block_num}-${row.block_seq}` }));
    await database.transact({ prevHead, nextHead, isOnTop: false }, (store) => store.insert(events));
    prevHead = nextHead;
  }
  console.log((performance.now() - startedAt) / 1000);
  await database.disconnect();
}

main();
