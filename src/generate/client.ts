import { join } from "node:path";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";
import { ROOT } from "./files.ts";

/** The client as one JavaScript file and its types: Node will not run TypeScript from a package. */
export async function bundleClient(): Promise<Map<string, string>> {
  const tsconfig = join(ROOT, "src/client/tsconfig.json");
  const { output } = await build({
    cwd: ROOT,
    input: { client: "src/client/index.ts" },
    external: [/^@noble\//, "eventsource-parser"],
    tsconfig,
    plugins: [dts({ cwd: ROOT, tsconfig })],
    write: false,
  });
  return new Map(output.flatMap((file) => (file.type === "chunk" ? [[file.fileName, file.code]] : [])));
}
