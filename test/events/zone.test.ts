import { expect, test } from "bun:test";
import { parseZone } from "../../src/contract/owner.ts";
import { parseTime } from "../../src/contract/request.ts";
import { nextInterval, startOfInterval } from "../../src/contract/series.ts";
import { describeDays, formatTime } from "../../src/events/time.ts";
import { createDatabase } from "../support/database.ts";

const read = (typed, zone) => formatTime(parseTime("from", typed, parseZone(zone)));

test.each([
  ["2021-04-06", "Europe/London", "2021-04-05T23:00:00Z"],
  ["2021-01-01", " europe/berlin ", "2020-12-31T23:00:00Z"],
  ["2021-07-01 12:30", "America/New York", "2021-07-01T16:30:00Z"],
  ["2021-07-01T12:30Z", "Asia/Kathmandu", "2021-07-01T12:30:00Z"],
  ["2021-10-31T01:30+01:00", "Europe/London", "2021-10-31T00:30:00Z"],
  // That day had no midnight.
  ["2021-09-05", "America/Santiago", "2021-09-05T04:00:00Z"],
])("%s in %s is %s", (typed, zone, utc) => expect(read(typed, zone)).toBe(utc));

test("a time that the clocks skip or repeat is refused, as is a zone that could be several", () => {
  expect(() => read("2021-03-28T01:30", "Europe/London")).toThrow("skip that time");
  expect(() => read("2021-10-31T01:30", "Europe/London")).toThrow("show that time twice");
  for (const zone of ["BST", "EST", "+01:00", "Europe/Atlantis", ""])
    expect(() => parseZone(zone)).toThrow("IANA name");
});

test("days, weeks and months start where PostgreSQL says, through every change of the clocks", async () => {
  const { sql } = await createDatabase();
  for (const name of ["Europe/London", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati", "Asia/Kolkata"])
    for (const interval of ["day", "week", "month"]) {
      const expected = await sql`
        select date_part('epoch', day::timestamp at time zone ${name})
        from generate_series(date_trunc(${interval}, timestamp '2020-07-04'), '2023-01-01', ${`1 ${interval}`}::text::interval) day`.values();
      const zone = parseZone(name);
      const starts = [startOfInterval(expected[0][0] + 5, interval, zone)];
      while (starts.length < expected.length) starts.push(nextInterval(starts.at(-1), interval, zone));
      expect([name, starts]).toEqual([name, expected.flat()]);
    }
});

test("runs of days are named by their ends", () => {
  expect(describeDays([18_632, 18_628, 18_630, 18_629])).toBe("2021-01-01 to 2021-01-03, 2021-01-05");
});
