import { join } from "node:path";
import { ROOT } from "./commands.ts";

/** The shell block of docs/database.md that holds this text. */
export async function documentedCommands(text) {
  const page = await Bun.file(join(ROOT, "docs/database.md")).text();
  const blocks = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  const [block, ...others] = blocks.filter((block) => block.includes(text));
  if (!block || others.length > 0) throw new Error(`not exactly one block holds ${text}`);
  return block;
}
