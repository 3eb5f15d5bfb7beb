// Runs before a page's own scripts. Counts the timers and requests that may yet bring results.
(() => {
  const LONGEST_WAIT_MS = 5000;
  // A timer set by a timer set by a timer is a clock or a carousel, not a result on its way.
  const LONGEST_CHAIN = 2;
  const pending = new Set();
  let chain = 0;
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = function (work, delay, ...values) {
    if (typeof work !== "function") return set.call(window, work, delay, ...values);
    const depth = chain + 1;
    const id = set.call(window, () => {
      pending.delete(id);
      chain = depth;
      try {
        work.apply(window, values);
      } finally {
        chain = 0;
      }
    }, delay);
    if (depth <= LONGEST_CHAIN && !(delay > LONGEST_WAIT_MS)) pending.add(id);
    return id;
  };
  window.clearTimeout = function (id) {
    pending.delete(id);
    return clear.call(window, id);
  };

  // The page knows of a request before the interceptor does, and until it has taken in the reply.
  let requests = 0;
  const counted = (promise) => (requests++, promise.finally(() => requests--));
  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "json"], [Response.prototype, "text"]]) {
    const own = owner[name];
    owner[name] = function (...values) {
      return counted(own.apply(owner === window ? window : this, values));
    };
  }
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (...values) {
    const ended = new Promise((resolve) => this.addEventListener("loadend", resolve, { once: true }));
    send.apply(this, values);
    counted(ended);
  };

  // An event stream reaches the page in parts. The breaks between them are not the server's.
  window.EventSource = class extends EventSource {
    #paused = false;
    constructor(url, options) {
      super(`${String(url).split("#")[0]}#deepwell-events`, options);
      this.addEventListener("deepwell-pause", () => (this.#paused = true));
      this.addEventListener("error", (event) => {
        if (this.#paused && super.readyState === this.CONNECTING) event.stopImmediatePropagation();
      });
      this.addEventListener("open", (event) => {
        if (this.#paused) event.stopImmediatePropagation();
        this.#paused = false;
      });
    }
    get readyState() {
      return this.#paused && super.readyState === this.CONNECTING ? this.OPEN : super.readyState;
    }
  };

  const roots = [document];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    roots.push(root);
    return root;
  };

  // Scripts often wait for an effect to end. A long animation may be a message's time on screen.
  const LONGEST_EFFECT_MS = 1000;
  function finishEffects() {
    for (const one of roots.flatMap((root) => root.getAnimations())) {
      const { delay, endTime } = one.effect.getComputedTiming();
      const isEffect = endTime <= LONGEST_EFFECT_MS || (one instanceof CSSTransition && !delay);
      if (isEffect && one.playState === "running" && one.playbackRate) one.finish();
    }
  }

  const LONGEST_IDLE_WAIT_MS = 100;
  const idle = window.requestIdleCallback.bind(window);
  window[Symbol.for("deepwell.activity")] = async (longPolls) => {
    finishEffects();
    // A framework may have queued its drawing. The page is idle only once that has run.
    await new Promise((resolve) => idle(resolve, { timeout: LONGEST_IDLE_WAIT_MS }));
    return {
      busy: pending.size > 0 || requests > longPolls || document.readyState !== "complete",
      size: roots.reduce((sum, root) => sum + root.querySelectorAll("*").length, 0),
      text: roots.reduce((sum, root) => sum + ((root.body ?? root).textContent ?? "").length, 0),
    };
  };
})();
