// Prometheus interpolates within a bucket, so an alert's threshold must be one of these.
const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, Number.POSITIVE_INFINITY];

interface Series {
  /** For each bucket, the answers that took at most its time. */
  counts: number[];
  seconds: number;
}

/** A histogram for prom-client's registry. Its own works out the labels at each use, a sixth of a quick answer's cost. */
export class Timings {
  readonly name = "wallet_api_request_seconds";
  private readonly byTransport = new Map<string, Map<string, Series>>();

  observe(transport: string, method: string, seconds: number): void {
    const series = this.byTransport
      .getOrInsertComputed(transport, () => new Map())
      .getOrInsertComputed(method, () => ({ counts: BUCKETS.map(() => 0), seconds: 0 }));
    series.seconds += seconds;
    for (let bucket = BUCKETS.length - 1; bucket >= 0 && seconds <= (BUCKETS[bucket] as number); bucket--)
      (series.counts[bucket] as number)++;
  }

  /** The number of answers on each transport. */
  counts(): [transport: string, count: number][] {
    return [...this.byTransport].map(([transport, methods]) => [
      transport,
      methods.values().reduce((sum, { counts }) => sum + (counts.at(-1) as number), 0),
    ]);
  }

  async get(): Promise<object> {
    const { name } = this;
    const values = [...this.byTransport].flatMap(([transport, methods]) =>
      [...methods].flatMap(([method, { counts, seconds }]) => [
        ...BUCKETS.map((most, bucket) => ({
          metricName: `${name}_bucket`,
          labels: { le: Number.isFinite(most) ? most : "+Inf", transport, method },
          value: counts[bucket],
        })),
        { metricName: `${name}_sum`, labels: { transport, method }, value: seconds },
        { metricName: `${name}_count`, labels: { transport, method }, value: counts.at(-1) },
      ]),
    );
    return { name, help: "Time to answer a request that succeeded.", type: "histogram", aggregator: "sum", values };
  }
}
