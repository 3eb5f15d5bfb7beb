// The server's state, the tab's own UI state, and requests to the server.

import { dialog, h, sampleList } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const POLL_MS = 120;
const SERVER_GONE = "The studio is no longer running. Start it again in the terminal, and open its new address.";

export const store = { state: null, error: null, waiting: false, question: null, render: () => {} };

/** UI state that survives a reload: the selected field, the draft field and typed text. */
export const ui = JSON.parse(sessionStorage.getItem(token) ?? "{}");
export const remember = (changes) => sessionStorage.setItem(token, JSON.stringify(Object.assign(ui, changes)));

export function show(changes) {
  remember(changes);
  store.render();
}

export const withToken = (path) => `${path}?token=${encodeURIComponent(token)}`;

export async function request(path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(path, { headers, ...options }).catch(() => {
    throw new Error(SERVER_GONE);
  });
  const data = await response.json().catch(() => ({ error: `The studio failed with status ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(data.error), data);
  return data;
}

/** Returns the step and the page that a state shows. Each tab has its own. */
const viewOf = ({ step, on_details: details, editor }) => ({ step, details, page: editor?.page });

/** Polls while the server is busy, then stores its state. */
async function pollUntilDone(state, then) {
  remember({ job: state.job });
  while (state.busy) {
    store.state = { ...(store.state ?? state), busy: state.busy };
    store.render({ noticesOnly: true });
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    state = await request(`/api/state?job=${state.job}`);
  }
  Object.assign(store, { state, question: null });
  remember({ view: viewOf(state) });
  if (state.error) throw Object.assign(new Error(state.error), { confirm: state.confirm, place: state.place });
  then?.(state);
}

let queue = Promise.resolve();

/** Resolves once every action asked for so far is done. */
export const idle = () => queue;

function enqueue(work) {
  const done = queue.then(async () => {
    Object.assign(store, { error: null, waiting: true });
    store.render({ noticesOnly: true });
    try {
      await work();
    } finally {
      store.waiting = false;
      if (store.state) store.state.busy = null;
      store.render();
    }
  });
  queue = done.catch(() => {});
  return done;
}

export function showError(error) {
  store.error = error?.message;
  store.render({ noticesOnly: true });
}

const run = async (action, args, then) => pollUntilDone(await request(`/api/do/${action}`, { ...args, view: ui.view }), then);
const send = (action, args, then) => enqueue(() => run(action, args, then));

/**
 * Runs an action, and throws if it is refused. `then` runs before the new state is rendered.
 * If the action would do more than it names, the user is asked first.
 */
export async function attempt(action, args = {}, then) {
  try {
    await send(action, args, then);
  } catch (error) {
    if (!error.confirm) throw error;
    const { title, button, samples } = error.confirm;
    await dialog(title, [h("p", null, error.message), sampleList(samples)], button, () => send(action, { ...args, confirmed: true }, then));
  }
}

/** Like `attempt`, but shows the error to the user. */
export const act = (action, args, then) => attempt(action, args, then).catch(showError);

export const stop = () => request("/api/stop", {}).catch(showError);

const isOfOtherTab = (state) => state.job !== ui.job && !state.busy && ui.view && ui.view.step !== "open";
const showOwnView = () => run("go", { step: ui.view.step });

export const start = () =>
  enqueue(async () => {
    const state = await request("/api/state");
    await (isOfOtherTab(state) ? showOwnView() : pollUntilDone(state));
  }).catch(showError);

/** Shows what other tabs have changed since this one last acted. */
export async function catchUp() {
  const state = await request("/api/state").catch(() => null);
  if (state && !store.waiting && isOfOtherTab(state)) await enqueue(showOwnView).catch(showError);
}
