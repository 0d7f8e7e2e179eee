export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export async function call(method, path, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  const isRead = method === "GET";
  const response = await fetch(`api/v1/${path}${isRead ? `?${new URLSearchParams(given)}` : ""}`, {
    method,
    headers: { "Content-Type": "application/json", "X-Requested-With": "console" },
    body: isRead ? null : JSON.stringify(Object.fromEntries(given)),
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refused(response.status, answer.detail ?? response.statusText);
  return answer;
}

export const get = (path, values) => call("GET", path, values);
export const about = (route, name, values) => get(`${route}/${encodeURIComponent(name)}`, values);

/** However often it is called, one run is under way at most, and the last call is always followed by a run. */
export function coalesced(work, restMs = 0) {
  let isRunning = false, isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await work().catch(reportError);
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    isRunning = false;
  };
}
