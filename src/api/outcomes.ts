import { Counter, Histogram, type Registry } from "prom-client";
import { RequestError } from "../contract/errors.ts";

// Prometheus interpolates within a bucket, so an alert's threshold must be one of these.
const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** How requests end: counted for the metrics, and with any cause that is not for the caller kept to the log. */
export class Outcomes {
  private readonly requests: Counter<"transport" | "outcome">;
  private readonly seconds: Histogram<"transport" | "method">;

  constructor(
    registry: Registry,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.requests = new Counter({
      name: "wallet_api_requests_total",
      help: "Requests by how they ended. Shed load is rate-limited and busy.",
      labelNames: ["transport", "outcome"],
      registers: [registry],
    });
    this.seconds = new Histogram({
      name: "wallet_api_request_seconds",
      help: "Time to answer a request that succeeded.",
      labelNames: ["transport", "method"],
      buckets: BUCKETS,
      registers: [registry],
    });
  }

  /** `method` becomes a label only on success, so callers cannot invent labels. */
  async measure<T>(transport: string, method: string, work: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    const result = await work();
    this.requests.inc({ transport, outcome: "ok" });
    this.seconds.observe({ transport, method }, (performance.now() - startedAt) / 1000);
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
