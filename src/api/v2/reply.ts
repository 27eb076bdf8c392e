import { create, type DescMessage, type Message, toBinary, toJsonString } from "@bufbuild/protobuf";
import { rendered } from "../../queries/answer-cache.ts";

/** What a handler returns for an answer that may be remembered: the message is built only if its bytes are not known. */
export class Rendering<Init> {
  constructor(
    readonly answer: object,
    readonly render: () => Init,
  ) {}
}

/** A unary rpc's reply, in the bytes of either transport. */
export class Reply {
  private readonly rendering: Rendering<unknown>;

  constructor(
    private readonly schema: DescMessage,
    returned: unknown,
  ) {
    this.rendering = returned instanceof Rendering ? returned : new Rendering({}, () => returned);
  }

  json(): { body: Buffer<ArrayBuffer>; etag: string } {
    return rendered(this.rendering.answer, "rest", () => {
      const body = Buffer.from(toJsonString(this.schema, this.message()));
      return { body, etag: `"${Bun.hash(body).toString(36)}"` };
    });
  }

  binary(): Uint8Array {
    return rendered(this.rendering.answer, "grpc", () => toBinary(this.schema, this.message()));
  }

  private message(): Message {
    return create(this.schema, this.rendering.render() as Message);
  }
}
