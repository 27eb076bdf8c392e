// Times as the page shows them: in the zone that its address names.
import { secondsOf } from "../events/time.ts";
import { Zone } from "../events/zone.ts";

export function shownZone(): Zone {
  return Zone.named(new URLSearchParams(location.search).get("timezone") ?? "") ?? Zone.UTC;
}

/** `time` is a timestamp or Unix seconds. */
export function readableTime(time: string | number): string {
  return shownZone()
    .format(typeof time === "string" ? secondsOf(time) : time)
    .slice(0, 16)
    .replace("T", " ");
}

export function readableDate(seconds: number, zone = shownZone()): string {
  return zone.format(seconds).slice(0, 10);
}
