import {
  createFileRegistry,
  type DescFile,
  type DescService,
  type MessageInitShape,
  toBinary,
} from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { Code, type ConnectRouter, type HandlerContext } from "@connectrpc/connect";
import {
  type AnswerSchema,
  type Question,
  ServerReflection,
} from "../../generated/v2/grpc/reflection/v1/reflection_pb.ts";

type Content = MessageInitShape<typeof AnswerSchema>["content"];

const MAX_QUESTIONS = 1000;

/** Lets tools such as grpcurl learn the API from the server. `admit` applies the limits. */
export function addReflection(
  router: ConnectRouter,
  services: readonly DescService[],
  admit: (context: HandlerContext) => Disposable,
): void {
  const files = new Map(services.flatMap(({ file }) => withImports(file)).map((file) => [`${file.name}.proto`, file]));
  const symbols = createFileRegistry(
    ...services.map(({ file }) => createFileRegistry(file.proto, (name) => files.get(name))),
  );

  function answer({ about }: Question): Content {
    if (about.case === "services")
      return { case: "services", value: { services: services.map(({ typeName }) => ({ name: typeName })) } };
    const name = about.value ?? "";
    // A method or a field is found by what it is a part of.
    const file =
      about.case === "file" ? files.get(name) : (symbols.get(name) ?? symbols.get(name.replace(/\.\w+$/, "")))?.file;
    if (!file) return { case: "failure", value: { code: Code.NotFound, message: "not found" } };
    return { case: "files", value: { descriptors: withImports(file).map(descriptorOf) } };
  }

  router.rpc(ServerReflection.method.serverReflectionInfo, async function* (questions, context) {
    using _place = admit(context);
    let asked = 0;
    for await (const question of questions) {
      yield { question, content: answer(question) };
      if (++asked === MAX_QUESTIONS) return;
    }
  });
}

function withImports(file: DescFile): DescFile[] {
  return [...new Set([file, ...file.dependencies.flatMap(withImports)])];
}

// Generated code leaves the list of imports out of a file's descriptor.
function descriptorOf({ proto, dependencies }: DescFile): Uint8Array {
  return toBinary(FileDescriptorProtoSchema, { ...proto, dependency: dependencies.map(({ name }) => `${name}.proto`) });
}
