import { invalid, RequestError } from "../contract/errors.ts";
import { splitAccounts } from "../contract/owner.ts";
import { restorePlus, splitList } from "../contract/request.ts";
import type { ExportRequest } from "../exports/format.ts";
import { type ExportFile, openExport } from "../exports/formats.ts";
import { HTTP_STATUS } from "./http-status.ts";
import type { Requester } from "./limits/limits.ts";
import type { ApiParts } from "./parts.ts";

const SINGLE = [
  "account",
  "from",
  "to",
  "counterparty",
  "direction",
  "memo",
  "format",
  "merge",
  "timezone",
  "currency",
];
const LISTS = ["op_types", "accounts"];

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
    const url = new URL(request.url);
    const path = url.pathname.includes(".xlsx") ? "export.xlsx" : "export.csv";
    const query = parseQuery(url.searchParams);
    if (path === "export.xlsx") query.format ??= "xlsx";
    if (path === "export.xlsx" && query.format !== "xlsx") throw invalid("format", "use /export.csv for it");
    const [file, first] = await outcomes.measure("export", path, () =>
      limits.step(requester.signal, async (signal): Promise<[ExportFile, Buffer[]]> => {
        const opened = await openExport(queries, query, signal);
        return [opened, [await opened.body.read(signal)]];
      }),
    );
    const leave = (): void => place?.[Symbol.dispose]();
    requester.signal.addEventListener("abort", leave);
    const body = new ReadableStream<Uint8Array>({
      // Emptied, or the stream would keep this piece for as long as it is open.
      start: (controller) => controller.enqueue(first.pop() as Buffer),
      async pull(controller) {
        try {
          while (!file.body.done) {
            const piece = await limits.patientStep(requester.signal, (signal) => file.body.read(signal));
            if (piece.length > 0) return controller.enqueue(piece);
          }
          leave();
          controller.close();
        } catch (error) {
          leave();
          controller.error(outcomes.refusal("export", error).message);
        }
      },
      cancel: leave,
    });
    return new Response(body, { headers: headersOf(file) });
  } catch (error) {
    place?.[Symbol.dispose]();
    const { reason, message } = outcomes.refusal("export", error);
    return new Response(`${message}\n`, {
      status: HTTP_STATUS[reason],
      headers: { "x-content-type-options": "nosniff" },
    });
  }
}

function parseQuery(query: URLSearchParams): ExportRequest {
  for (const name of query.keys()) {
    if (LISTS.includes(name)) continue;
    if (!SINGLE.includes(name)) throw invalid("params", `unknown parameter ${JSON.stringify(name.slice(0, 40))}`);
    if (query.getAll(name).length > 1) throw invalid(name, "it is given twice");
  }
  return {
    ...Object.fromEntries(SINGLE.map((name) => [name, query.get(name) || null])),
    from: restorePlus(query.get("from") || null),
    to: restorePlus(query.get("to") || null),
    accounts: splitAccounts(query.getAll("accounts")),
    op_types: splitList(query.getAll("op_types")),
  };
}

function headersOf({ name, type, window: blocks }: ExportFile): Record<string, string> {
  return {
    "content-type": type,
    "content-disposition": `attachment; filename="${name}"`,
    "x-content-type-options": "nosniff",
    "x-first-block": String(blocks.first),
    "x-indexed-block": String(blocks.last),
    // nginx would otherwise read the whole export at full speed, into a file.
    "x-accel-buffering": "no",
  };
}
