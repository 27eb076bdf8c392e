// Picks the server for a JSON-RPC request. Batches go to the node: the indexer takes none.
function isForIndexer(body) {
  try {
    const call = JSON.parse(body);
    return call.method === "call" ? call.params[0] === "wallet_history" : call.method.startsWith("wallet_history.");
  } catch (_notACall) {
    return false;
  }
}

function route(request) {
  const wantsPage = request.method === "GET" && /text\/html/.test(request.headersIn.Accept);
  // blurtd does not answer CORS preflights.
  const isPreflight = request.method === "OPTIONS";
  request.internalRedirect(wantsPage || isPreflight || isForIndexer(request.requestText) ? "@wallet_api" : "@blurtd");
}

export default { route };
