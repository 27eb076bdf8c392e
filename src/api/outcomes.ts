import { Counter, type Metric, type Registry } from "prom-client";
import { RequestError } from "../contract/errors.ts";
import { Timings } from "./timings.ts";

/** How requests end: counted for the metrics, and with any cause that is not for the caller kept to the log. */
export class Outcomes {
  private readonly requests: Counter<"transport" | "outcome">;
  private readonly timings = new Timings();

  constructor(
    registry: Registry,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.requests = new Counter({
      name: "wallet_api_requests_total",
      help: "Requests by how they ended. Shed load is rate-limited and busy.",
      labelNames: ["transport", "outcome"],
      registers: [registry],
      collect: () => {
        for (const [transport, count] of this.timings.counts()) {
          this.requests.remove({ transport, outcome: "ok" });
          this.requests.inc({ transport, outcome: "ok" }, count);
        }
      },
    });
    registry.registerMetric(this.timings as unknown as Metric);
  }

  /** `method` becomes a label only on success, so callers cannot invent labels. */
  async measure<T>(transport: string, method: string, work: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    const result = await work();
    this.timings.observe(transport, method, (performance.now() - startedAt) / 1000);
    return result;
  }

  /** What the caller may be told of an error. */
  refusal(transport: string, error: unknown): RequestError {
    if (!(error instanceof RequestError)) this.onFault(error);
    const refusal = error instanceof RequestError ? error : new RequestError("internal", "internal error");
    this.requests.inc({ transport, outcome: refusal.reason });
    return refusal;
  }
}
