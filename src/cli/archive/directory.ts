import { mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  fileName,
  type Index,
  isIntact,
  MANIFEST,
  type Manifest,
  parseManifest,
  requireFileName,
} from "../../proofs/archive.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";

/** An archive while it is written. Each file appears whole, and the manifest only after all that it names. */
export class ArchiveDirectory {
  readonly added = { files: 0, bytes: 0 };
  private readonly folders = new Set<string>();

  constructor(private readonly path: string) {}

  async readManifest(): Promise<Manifest | undefined> {
    const bytes = await this.read(MANIFEST);
    try {
      return bytes && parseManifest(bytes.toString());
    } catch (error) {
      throw new FatalError(`${this.path}: ${messageOf(error)}; delete that file, or choose another directory`);
    }
  }

  /** A damaged index lists nothing, so its files are written again. */
  async readIndex(name: string): Promise<Index> {
    const bytes = await this.readIntact(name);
    return bytes ? JSON.parse(bytes.toString()) : [];
  }

  async readIntact(name: string): Promise<Buffer | undefined> {
    const bytes = await this.read(requireFileName(name));
    return bytes && isIntact(name, bytes, nativeHash) ? bytes : undefined;
  }

  /** Returns the file's name. */
  async add(folder: Parameters<typeof fileName>[0], number: number, bytes: Buffer): Promise<string> {
    const name = fileName(folder, number, bytes, nativeHash);
    if (await this.readIntact(name)) return name;
    await this.write(name, bytes);
    this.added.files++;
    this.added.bytes += bytes.length;
    return name;
  }

  /** A power cut must not leave a manifest without its files, or without what it replaced. */
  async publish(manifest: Manifest, outdated: readonly string[]): Promise<void> {
    await this.flushFolders();
    await this.write(MANIFEST, Buffer.from(JSON.stringify(manifest)));
    await this.flushFolders();
    for (const name of outdated) await rm(join(this.path, requireFileName(name)), { force: true });
  }

  private read(name: string): Promise<Buffer | undefined> {
    return readFile(join(this.path, name)).catch((error) => {
      if (error.code !== "ENOENT") throw new FatalError(`cannot read the archive: ${messageOf(error)}`);
      return undefined;
    });
  }

  private async write(name: string, bytes: Buffer): Promise<void> {
    const path = join(this.path, name);
    const draft = `${path}.${crypto.randomUUID()}.part`;
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, bytes, { flush: true });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw new FatalError(`cannot write the archive: ${messageOf(error)}`);
    }
    this.folders.add(dirname(path)).add(this.path);
  }

  private async flushFolders(): Promise<void> {
    for (const folder of this.folders) {
      await using handle = await open(folder);
      await handle.sync();
    }
  }
}
