// A projection that takes in ten blocks a step, and waits at the block that the table `gate` holds.
import { serveSteps } from "../../src/projections/projection.ts";
import { commitStep } from "../../src/store/projections.ts";

serveSteps((session) => {
  const commit = (progress, what, height) =>
    session.run((sql) => commitStep(sql, progress, { height, write: () => sql`insert into steps values (${what})` }));
  return {
    async advance(progress) {
      const [{ block }] = await session.run((sql) => sql`select block from gate`);
      if (progress.height >= block) return { reason: "the gate is shut", ms: 10 };
      await commit(progress, `to ${progress.height + 10}`, progress.height + 10);
    },
    rewind: (progress, block) => commit(progress, `back to ${block}`, block),
    async idle(progress) {
      await commit(progress, "idle", undefined);
    },
  };
});
