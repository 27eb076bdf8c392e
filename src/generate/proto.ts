import { join } from "node:path";
import { createFileRegistry, type DescService, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { outputOf, ROOT, tool } from "./files.ts";
import { openApiOf } from "./openapi.ts";
import { routesOf } from "./routes.ts";

const PROTO = join(ROOT, "src/proto");

/** The API's services, with the comments that only the compiler's own output keeps. */
export async function compileServices(directory: string): Promise<DescService[]> {
  const { stdout: descriptors } = await tool("buf", [
    "build",
    directory,
    "--as-file-descriptor-set",
    "--output",
    "-",
  ]).quiet();
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptors));
  return [...registry.files].filter((file) => file.proto.package === "wallet.v2").flatMap((file) => file.services);
}

/** Message code, the route table and the OpenAPI document. A proto that breaks a rule yields none of them. */
export async function generateProto(): Promise<Map<string, string>> {
  const services = await compileServices(PROTO);
  const routes = routesOf(services);
  const plugin = {
    local: [process.execPath, join(ROOT, "node_modules/.bin/protoc-gen-es")],
    out: ".",
    opt: ["target=ts", "import_extension=ts"],
  };
  const template = JSON.stringify({ version: "v2", plugins: [plugin] });
  const files = await outputOf((directory) =>
    tool("buf", ["generate", PROTO, "--template", template, "--output", directory]),
  );
  const index = [
    "// @generated from src/proto by `bun run generate`.",
    ...services.map(({ name, file }) => `import { ${name} } from "./${file.name}_pb.ts";`),
    `\nexport const SERVICES = {\n${services.map(({ name }) => `  ${name},\n`).join("")}};\n`,
    "export const ROUTES = [",
    ...routes.map(
      ({ verb, path, method }) =>
        `  { verb: "${verb}", path: "${path}", method: ${method.parent.name}.method.${method.localName} },`,
    ),
    "];\n",
  ];
  return files
    .set("services.ts", index.join("\n"))
    .set("openapi.json", `${JSON.stringify(openApiOf(routes), null, 2)}\n`);
}
