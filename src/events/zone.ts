import { DAY_SECONDS, dayOf, formatTime } from "./time.ts";

const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/;
// Intl takes microseconds for an offset, and an export asks for one in every row.
const MOST_KEPT_DAYS = 10_000;
const zones = new Map<string, Zone>();

/** A time zone. A "local" time is what its clocks show, in seconds since they showed the start of 1970. */
export class Zone {
  static readonly UTC = new Zone("UTC");
  private readonly offsetsAtMidnight = new Map<number, number>();

  private constructor(
    readonly name: string,
    private readonly clock?: Intl.DateTimeFormat,
  ) {}

  /** By its IANA name, in any letter case. Undefined if there is none. */
  static named(typed: string): Zone | undefined {
    const key = typed.trim().toLowerCase().replaceAll(" ", "_");
    // Abbreviations are left out: Intl takes "BST" for Bangladesh and "EST" for a zone without summer time.
    if (key === "utc") return Zone.UTC;
    if (zones.has(key) || !key.includes("/")) return zones.get(key);
    try {
      const clock = new Intl.DateTimeFormat("en", { timeZone: key, timeZoneName: "longOffset" });
      return zones.set(key, new Zone(clock.resolvedOptions().timeZone, clock)).get(key);
    } catch {
      return undefined;
    }
  }

  local(seconds: number): number {
    if (!this.clock) return seconds;
    const day = dayOf(seconds);
    const offset = this.offsetOnDay(day);
    return seconds + (offset === this.offsetOnDay(day + 1) ? offset : this.offsetAt(seconds));
  }

  /** Local days since 1970. */
  dayOf(seconds: number): number {
    return dayOf(this.local(seconds));
  }

  /** When the clocks show this, earliest first: never if they skip it, and twice if they are put back over it. */
  momentsOf(local: number): number[] {
    const day = dayOf(local);
    const offsets = new Set([this.offsetOnDay(day - 1), this.offsetOnDay(day + 2)]);
    return [...offsets].map((offset) => local - offset).filter((moment) => this.local(moment) === local);
  }

  /** The first moment of a local day, which in some zones may lack its midnight. */
  startOfDay(day: number): number {
    const midnight = day * DAY_SECONDS;
    return this.clock ? (this.momentsOf(midnight)[0] ?? midnight - this.offsetOnDay(day - 1)) : midnight;
  }

  /** As "2021-04-06T00:00:00", without an offset. */
  format(seconds: number): string {
    return formatTime(this.local(seconds)).slice(0, -1);
  }

  private offsetOnDay(day: number): number {
    const kept = this.offsetsAtMidnight;
    if (kept.size > MOST_KEPT_DAYS) kept.clear();
    if (!kept.has(day)) kept.set(day, this.offsetAt(day * DAY_SECONDS));
    return kept.get(day) as number;
  }

  private offsetAt(seconds: number): number {
    const [, sign, hours = 0, minutes = 0, rest = 0] = OFFSET.exec(this.clock?.format(seconds * 1000) ?? "") ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(rest));
  }
}
