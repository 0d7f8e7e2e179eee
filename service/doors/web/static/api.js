export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether it is about what was asked, and not about the server or the sign-in. */
  get isAboutTheQuestion() {
    return [400, 404, 409, 422].includes(this.status);
  }
}

export async function call(method, path, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  const isRead = method === "GET";
  const query = new URLSearchParams(given.flatMap(([key, value]) => [value].flat().map((each) => [key, each])));
  const response = await fetch(`api/v1/${path}${isRead ? `?${query}` : ""}`, {
    method,
    headers: { "Content-Type": "application/json", "X-Requested-With": "console" },
    body: isRead ? null : JSON.stringify(Object.fromEntries(given)),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && (answer || response.status === 204)) return answer;
  // An answer that is not ours is a proxy's, for a server that it cannot reach.
  throw answer?.detail ? new Refused(response.status, answer.detail) : new Refused(0, "The server is out of reach.");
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
