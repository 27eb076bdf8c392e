export async function post(url: string, method: string, params: object) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: `wallet_history.${method}`, params });
  return (await fetch(url, { method: "POST", body })).json();
}

export async function call(url: string, method: string, params: object) {
  const { result, error } = await post(url, method, params);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}
