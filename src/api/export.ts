import { invalid, RequestError } from "../contract/errors.ts";
import { type HistoryRequest, restorePlus, splitList } from "../contract/request.ts";
import { CSV_HEADER, csvRows } from "../queries/csv.ts";
import type { Entry, EventExport } from "../queries/event-export.ts";
import { HTTP_STATUS } from "./http-status.ts";
import type { Requester } from "./limits/limits.ts";
import type { ApiParts } from "./parts.ts";

const PARAMETERS = ["account", "from", "to", "op_types", "counterparty"];

/** Reads only as fast as the client does. A failure on the way breaks the connection, and never ends the body. */
export async function handleExport(
  request: Request,
  requester: Requester,
  { queries, limits, outcomes }: ApiParts,
): Promise<Response> {
  let place: Disposable | undefined;
  try {
    // HEAD too: the whole export would be read just for its length.
    if (request.method !== "GET") throw new RequestError("wrong-method", "use GET");
    place = limits.openExport(requester);
    const query = parseQuery(new URL(request.url).searchParams);
    const [events, first] = await outcomes.measure("export", "export.csv", () =>
      limits.step(requester.signal, async (signal): Promise<[EventExport, Entry[]]> => {
        const opened = await queries.history.openExport(query, signal);
        return [opened, await opened.read(signal)];
      }),
    );
    const leave = (): void => place?.[Symbol.dispose]();
    requester.signal.addEventListener("abort", leave);
    const body = new ReadableStream<Uint8Array>({
      // Emptied, or the stream would keep these events for as long as it is open.
      start: (controller) => controller.enqueue(Buffer.from(CSV_HEADER + csvRows(first.splice(0), events.done))),
      async pull(controller) {
        try {
          if (events.done) {
            leave();
            return controller.close();
          }
          const entries = await limits.patientStep(requester.signal, (signal) => events.read(signal));
          controller.enqueue(Buffer.from(csvRows(entries, events.done)));
        } catch (error) {
          leave();
          controller.error(outcomes.refusal("export", error).message);
        }
      },
      cancel: leave,
    });
    return new Response(body, { headers: headersOf(events) });
  } catch (error) {
    place?.[Symbol.dispose]();
    const { reason, message } = outcomes.refusal("export", error);
    return new Response(`${message}\n`, {
      status: HTTP_STATUS[reason],
      headers: { "x-content-type-options": "nosniff" },
    });
  }
}

function parseQuery(query: URLSearchParams): HistoryRequest {
  for (const name of query.keys()) {
    if (!PARAMETERS.includes(name)) throw invalid("params", `unknown parameter ${JSON.stringify(name.slice(0, 40))}`);
    if (name !== "op_types" && query.getAll(name).length > 1) throw invalid(name, "it is given twice");
  }
  const [account, from, to, , counterparty] = PARAMETERS.map((name) => query.get(name) || null);
  return {
    account,
    from: restorePlus(from),
    to: restorePlus(to),
    counterparty,
    op_types: splitList(query.getAll("op_types")),
  };
}

function headersOf({ query, window }: EventExport): Record<string, string> {
  return {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": `attachment; filename="${query.account}-blocks-${window.first}-${window.last}.csv"`,
    "x-content-type-options": "nosniff",
    "x-first-block": String(window.first),
    "x-indexed-block": String(window.last),
    // nginx would otherwise read the whole export at full speed, into a file.
    "x-accel-buffering": "no",
  };
}
