import { outputOf, tool } from "./files.ts";

/** The client as JavaScript with declarations: Node will not run TypeScript from a package. */
export async function compileClient(): Promise<Map<string, string>> {
  const files = await outputOf((directory) => tool("tsc", ["--project", "src/client", "--outDir", directory]));
  // The compiler rewrites the imports of the code, but not those of the declarations.
  return new Map([...files].map(([path, text]) => [path, text.replace(/\.ts";$/gm, '.js";')]));
}
