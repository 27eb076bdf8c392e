import { serveSteps } from "../projection.ts";
import { Bookkeeper } from "./bookkeeper.ts";
import type { LedgerOptions } from "./ledger.ts";

serveSteps<LedgerOptions>((session, reading, options, note) => new Bookkeeper(session, reading, options, note));
