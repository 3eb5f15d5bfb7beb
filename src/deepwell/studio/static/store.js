// The server's state, the little that the tab keeps itself, and the calls between them.

const token = new URLSearchParams(location.search).get("token");
const POLL_MS = 120;
const GONE = "The studio is no longer running. Start it again in the terminal, and open its new address.";

export const store = { state: null, error: null, waiting: false, question: null, draw: () => {} };

/** The chosen field, a field that has no example yet, what was typed: kept across a reload. */
export const ui = JSON.parse(sessionStorage.getItem(token) ?? "{}");
export const remember = (changes) => sessionStorage.setItem(token, JSON.stringify(Object.assign(ui, changes)));

export function show(changes) {
  remember(changes);
  store.draw();
}

export const address = (path) => `${path}?token=${encodeURIComponent(token)}`;

export async function call(path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(path, { headers, ...sent }).catch(() => {
    throw new Error(GONE);
  });
  const data = await reply.json().catch(() => ({ error: `The studio failed with status ${reply.status}.` }));
  if (!reply.ok) throw Object.assign(new Error(data.error), data);
  return data;
}

/** Draws a state, and follows a slow job to its end. */
async function follow(state, then) {
  while (state.busy) {
    store.state = { ...(store.state ?? state), busy: state.busy };
    store.draw({ noticesOnly: true });
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    state = await call("/api/state");
  }
  Object.assign(store, { state, question: null });
  if (state.error) throw new Error(state.error);
  then?.(state);
}

let queue = Promise.resolve();

/** Resolves once every action asked for so far is done. */
export const settled = () => queue;

function inTurn(work) {
  const done = queue.then(async () => {
    Object.assign(store, { error: null, waiting: true });
    store.draw({ noticesOnly: true });
    try {
      await work();
    } finally {
      store.waiting = false;
      if (store.state) store.state.busy = null;
      store.draw();
    }
  });
  queue = done.catch(() => {});
  return done;
}

export function complain(error) {
  store.error = error?.message;
  store.draw({ noticesOnly: true });
}

/** Carries out an action, and throws if it is refused. `then` runs before the new state is drawn. */
export const attempt = (action, args = {}, then) => inTurn(async () => follow(await call(`/api/do/${action}`, args), then));

/** The same, but a refusal is shown to the user. */
export const act = (action, args, then) => attempt(action, args, then).catch(complain);

export const start = () => inTurn(async () => follow(await call("/api/state"))).catch(complain);
