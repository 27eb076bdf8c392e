const PATIENCE = { tries: 50, waitMs: 200 };

/** The page has no node to fall back to, so it waits out the API's rate limit. */
export async function patientFetch(url: string, init?: RequestInit): Promise<Response> {
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, init);
    const reply = await response
      .clone()
      .json()
      .catch(() => undefined);
    if (reply?.error?.message !== "rate limit exceeded" || tries === PATIENCE.tries) return response;
    await new Promise((resolve) => setTimeout(resolve, PATIENCE.waitMs));
  }
}
