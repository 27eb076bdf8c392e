import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { failure } from "../../client/errors.ts";
import { ArchiveSource, type ReadFile } from "../../ingest/catchup/archive-source.ts";
import { PeerSource } from "../../ingest/catchup/peer-source.ts";
import type { Source } from "../../ingest/catchup/source.ts";
import { toEndpoint } from "../../node/rpc/endpoint.ts";
import { asNodeError, callEndpoint } from "../../node/rpc/http.ts";
import { MANIFEST } from "../../proofs/archive.ts";
import { ProofError } from "../../proofs/hash.ts";
import { messageOf } from "../../runtime/errors.ts";
import { readBody } from "../../runtime/read-body.ts";
import { MAX_REPLY_BYTES, peerTransport } from "./peers.ts";

// A bucket that may not be listed answers 403 for a file that it lacks.
const ABSENT = [403, 404, 410];

/** What is served over HTTP is an archive if it has a manifest, and otherwise a live peer. */
export async function openSource(address: string, timeoutMs: number): Promise<Source> {
  const url = new URL(address);
  if (url.pathname.endsWith(`/${MANIFEST}`)) url.pathname = url.pathname.slice(0, -MANIFEST.length);
  if (url.protocol === "file:") return new ArchiveSource(fileURLToPath(url), filesIn(fileURLToPath(url)));
  const files = filesAt(url, timeoutMs);
  const manifest = await files(MANIFEST).catch(() => undefined);
  const isArchive = url.href !== address || manifest?.subarray(0, 32).includes('"archive"');
  return isArchive ? new ArchiveSource(url.origin, files) : new PeerSource(address, peerTransport(timeoutMs));
}

function filesIn(directory: string): ReadFile {
  return async (name) => {
    const file = Bun.file(join(directory, name));
    if (!(await file.exists())) return undefined;
    if (file.size > MAX_REPLY_BYTES) throw new ProofError(`${name} is too large`);
    const bytes = await file.arrayBuffer().catch((error) => {
      throw new ProofError(`${name} cannot be read: ${messageOf(error)}`);
    });
    return Buffer.from(bytes);
  };
}

function filesAt(base: URL, timeoutMs: number): ReadFile {
  return async (name) => {
    const url = new URL(base);
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/${name}`;
    const unreachable = (error: unknown): never => {
      throw failure("unavailable", `${name}: the server ${asNodeError(error).message}`);
    };
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await callEndpoint(toEndpoint(url.href), { method: "GET", signal }).catch(unreachable);
    const body = await readBody(response, MAX_REPLY_BYTES).catch(unreachable);
    if (ABSENT.includes(response.status)) return undefined;
    if (!response.ok) throw failure("unavailable", `${name}: the server answered HTTP ${response.status}`);
    if (!body) throw new ProofError(`${name} is too large`);
    return body;
  };
}
