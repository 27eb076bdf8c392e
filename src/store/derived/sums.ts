import type { BlockRange } from "../../events/event.ts";
import type { Queryable, Statement } from "../connection.ts";
import { LOCKS } from "../locks.ts";
import { eventsOf } from "./block-streams.ts";
import type { Differences } from "./table.ts";

export interface SumDefinition {
  name: string;
  /** Each column, with the SQL that gives it from events named `e`. The sums must include `count`. */
  keys: Record<string, string>;
  sums: Record<string, string>;
  /** Which events count. */
  where: string;
  /** A row's key as a person would name it. */
  label: string;
}

/** A table of sums over events. Every change to one is an addition, so changes can come in any order. */
export class SumTable {
  private readonly keys: string;
  private readonly sums: string[];

  constructor(private readonly definition: SumDefinition) {
    this.keys = Object.keys(definition.keys).join();
    this.sums = Object.keys(definition.sums);
  }

  /** The table's rows for these events, with `sign` before each sum. */
  over(sql: Queryable, events: Statement, sign = "", where: Statement = sql.unsafe(this.definition.where)) {
    const { keys, sums } = this.definition;
    const columns = [...Object.values(keys), ...Object.values(sums).map((sum) => sign + sum)];
    return sql`select ${sql.unsafe(columns.join())} from ${events} where ${where} group by ${sql.unsafe(Object.values(keys).join())}`;
  }

  /** `rows` selects the keys and then the sums. */
  addRows(sql: Queryable, rows: Statement) {
    const { keys, sums } = this;
    const added = sums.map((sum) => `${sum} = stored.${sum} + excluded.${sum}`);
    return sql`
      insert into ${sql.unsafe(`${this.definition.name} as stored (${keys}, ${sums})`)} ${rows}
      on conflict ${sql.unsafe(`(${keys}) do update set ${added}`)}`;
  }

  remove(sql: Queryable, range: BlockRange): Statement[] {
    const { name, keys } = this.definition;
    return [
      this.addRows(sql, this.over(sql, eventsOf(sql, range), "-")),
      sql`
        delete from ${sql(name)} where count = 0
          and (${sql.unsafe(this.keys)}) in (select ${sql.unsafe(Object.values(keys).join())} from ${eventsOf(sql, range)})`,
    ];
  }

  /** One statement finds and adds what is missing, so it sees one snapshot. The lock keeps two audits from both adding it. */
  async verify(sql: Queryable, repair: boolean): Promise<Differences> {
    const { name, label } = this.definition;
    const { keys, sums } = this;
    const missing = sums.map((sum) => `coalesce(added.${sum}, 0) - coalesce(stored.${sum}, 0)`);
    const [, [found]] = await sql.batch([
      sql`select pg_advisory_xact_lock(${LOCKS.audit}, 0)`,
      sql<[Differences]>`
        with wrong as (
          select ${sql.unsafe(`${keys}, ${missing.map((difference, index) => `${difference} as ${sums[index]}`)}`)}
          from ${sql(name)} stored
          full join (${this.over(sql, sql`wallet_operation_events e`)}) added ${sql.unsafe(`(${keys}, ${sums}) using (${keys})`)}
          where ${sql.unsafe(missing.map((difference) => `${difference} <> 0`).join(" or "))}
        ), mended as (${this.addRows(sql, sql`select * from wrong where ${repair}`)})
        select count(*)::integer, to_json(array(select ${sql.unsafe(`${label} from wrong order by ${keys}`)} limit 5)) as examples
        from wrong`,
      sql`delete from ${sql(name)} where count = 0 and ${repair}`,
    ]);
    return found;
  }
}
