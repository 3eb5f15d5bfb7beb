// Runs before a page's own scripts. Counts the timers that may yet bring results.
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

  const roots = [document];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    roots.push(root);
    return root;
  };

  window[Symbol.for("deepwell.activity")] = () => ({
    busy: pending.size > 0 || document.readyState !== "complete",
    size: roots.reduce((sum, root) => sum + root.querySelectorAll("*").length, 0),
    text: roots.reduce((sum, root) => sum + ((root.body ?? root).textContent ?? "").length, 0),
  });
})();
