import { serveSteps } from "../projection.ts";
import { Sealer, type SealerOptions } from "./sealer.ts";

serveSteps<SealerOptions>((session, reading, options) => new Sealer(session, reading, options));
