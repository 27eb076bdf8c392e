import { serveSteps } from "../projection.ts";
import type { StatementOptions } from "./statement.ts";
import { StatementSteps } from "./steps.ts";

serveSteps<StatementOptions>((session, _, options) => new StatementSteps(session, options));
