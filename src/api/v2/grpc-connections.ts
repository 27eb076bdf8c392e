import { constants, type Http2Session, type ServerHttp2Stream } from "node:http2";

/** Closes a connection once it has had no call open for this long. A client connects again by itself. */
export function closeWhenIdle(session: Http2Session, idleMs: number): void {
  let calls = 0;
  const wait = () => setTimeout(() => session.destroy(), idleMs).unref();
  let idle = wait();
  session.on("stream", (stream: ServerHttp2Stream) => {
    calls++;
    clearTimeout(idle);
    stream.once("close", () => {
      if (--calls === 0 && !session.destroyed) idle = wait();
    });
  });
  session.once("close", () => clearTimeout(idle));
}

/** A request that never ends would otherwise stay open outside every limit. */
export function cancelIfUnfinished(stream: ServerHttp2Stream, withinMs: number): void {
  const unfinished = setTimeout(() => stream.close(constants.NGHTTP2_CANCEL), withinMs);
  const finish = (): void => clearTimeout(unfinished);
  stream.on("end", finish).on("close", finish);
}

/** Drops a call, and the reply that is held for it, unless the client takes all of it in time. */
export function dropIfUnread(stream: ServerHttp2Stream, withinMs: number): void {
  if (stream.destroyed) return;
  const unread = setTimeout(() => stream.destroy(), withinMs).unref();
  stream.once("close", () => clearTimeout(unread));
}
