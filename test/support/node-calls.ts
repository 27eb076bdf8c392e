export const call = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method: `condenser_api.${method}`, params });
export const post = (node, body) => fetch(node.url, { method: "POST", body: JSON.stringify(body), keepalive: false });
export const ask = async (node, method, ...params) => (await post(node, call(method, params))).json();
