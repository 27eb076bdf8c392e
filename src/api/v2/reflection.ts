import {
  create,
  createFileRegistry,
  type DescFile,
  type DescService,
  type MessageInitShape,
  toBinary,
} from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { type Server, status } from "@grpc/grpc-js";
import { invalid } from "../../contract/errors.ts";
import {
  AnswerSchema,
  type Question,
  QuestionSchema,
  ServerReflection,
} from "../../generated/v2/grpc/reflection/v1/reflection_pb.ts";
import type { Limits } from "../limits/limits.ts";
import type { GrpcCall } from "./grpc-call.ts";
import { addStream, type Exchange, parseRequest, pathOf, send } from "./grpc-methods.ts";

type Content = MessageInitShape<typeof AnswerSchema>["content"];

const MAX_QUESTIONS = 1000;

/** Lets tools such as grpcurl learn the API from the server. */
export function addReflection(server: Server, services: readonly DescService[], limits: Limits): void {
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
    if (!file) return { case: "failure", value: { code: status.NOT_FOUND, message: "not found" } };
    return { case: "files", value: { descriptors: withImports(file).map(descriptorOf) } };
  }

  async function converse(exchange: Exchange, { requester }: GrpcCall): Promise<void> {
    using _place = limits.openStream(requester);
    if (!URL.canParse(`http://${exchange.getHost()}`)) throw invalid("request", "its :authority is not a host");
    let asked = 0;
    // The call must outlive the loop, to send its status.
    for await (const bytes of exchange.iterator({ destroyOnReturn: false })) {
      const question = parseRequest(QuestionSchema, bytes);
      await send(exchange, toBinary(AnswerSchema, create(AnswerSchema, { question, content: answer(question) })));
      if (++asked === MAX_QUESTIONS) return;
    }
  }

  const path = pathOf(ServerReflection.method.serverReflectionInfo);
  // The older name of reflection has the same messages.
  for (const each of [path, path.replace(".v1.", ".v1alpha.")]) addStream<Exchange>(server, each, "bidi", converse);
}

function withImports(file: DescFile): DescFile[] {
  return [...new Set([file, ...file.dependencies.flatMap(withImports)])];
}

// Generated code leaves the list of imports out of a file's descriptor.
function descriptorOf({ proto, dependencies }: DescFile): Uint8Array {
  return toBinary(FileDescriptorProtoSchema, { ...proto, dependency: dependencies.map(({ name }) => `${name}.proto`) });
}
