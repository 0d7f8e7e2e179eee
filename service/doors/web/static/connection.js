// The socket. It notices for itself when the link is dead, since a browser may take minutes to.
const QUIET_MS = 20_000, OWED_MS = 2_000, PATIENCE_MS = 8_000;
let socket, listener, heardAt = 0, askedAt = 0, owedSince = 0;

export const isOpen = () => socket?.readyState === WebSocket.OPEN;

/** `heard(message)` is called for each frame, and `lost()` once for each socket. */
export function listen(given) {
  listener = given;
}

export function connect() {
  if (socket) return;
  socket = new WebSocket(new URL("ws?version=2", location.href.replace(/^http/, "ws")), "oldgrowth");
  [askedAt, owedSince] = [Date.now(), 0];
  socket.onclose = hangUp;
  socket.onmessage = ({ data }) => {
    [heardAt, askedAt, owedSince] = [Date.now(), 0, 0];
    listener.heard(JSON.parse(data));
  };
}

export function hangUp() {
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
  listener.lost();
}

/** A string is a line, and anything else a request. It gives whether it could be sent. */
export function transmit(what) {
  if (!isOpen()) return false;
  socket.send(typeof what === "string" ? what.slice(0, 16_000) : new TextEncoder().encode(JSON.stringify(what)));
  owedSince ||= Date.now();
  return true;
}

function ping() {
  if (!askedAt && transmit({ type: "ping" })) askedAt = Date.now();
}

setInterval(() => {
  const now = Date.now();
  if (askedAt && now - askedAt > PATIENCE_MS) hangUp();
  else if (now - heardAt > QUIET_MS || (owedSince && now - owedSince > OWED_MS)) ping();
}, 500);
for (const type of ["online", "offline", "visibilitychange"]) addEventListener(type, ping);
