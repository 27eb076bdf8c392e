import type { Queryable } from "../connection.ts";

/** How far each projection is, by name. One that waits to be rewound counts from where it will be. */
export async function readHeights(sql: Queryable): Promise<Map<string, number>> {
  const rows = await sql<{ name: string; height: number }[]>`
    select name, least(height, rewind_to) as height from projections`;
  return new Map(rows.map(({ name, height }) => [name, height]));
}
