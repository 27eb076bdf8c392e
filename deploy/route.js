// Picks the server for a JSON-RPC request. Batches go to the node: the indexer takes none.
function isForIndexer(request) {
  try {
    // Reading throws when nginx has put the body in a file. No call to the indexer is that large.
    const call = JSON.parse(request.requestText);
    return call.method === "call" ? call.params[0] === "wallet_history" : call.method.startsWith("wallet_history.");
  } catch (_notACall) {
    return false;
  }
}

function route(request) {
  const wantsPage = request.method === "GET" && /text\/html/.test(request.headersIn.Accept);
  if (request.method === "OPTIONS") request.internalRedirect("@preflight");
  else request.internalRedirect(wantsPage || isForIndexer(request) ? "@wallet_api" : "@blurtd");
}

export default { route };
