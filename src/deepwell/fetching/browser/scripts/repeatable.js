// Runs before the scripts of an archived or replayed page, so that both make the same requests.
({ seed, clockShift }) => {
  // The generator is sfc32. Each address in a tab has its own sequence.
  const state = Uint32Array.of(1, 2, 3, 4);
  function next() {
    const sum = state[0] + state[1] + state[3]++;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return sum >>> 0;
  }
  for (const character of seed + location.pathname.split(";")[0] + seed) {
    state[0] ^= character.codePointAt(0);
    next();
  }

  Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
  Crypto.prototype.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.set(bytes.map(next));
    return array;
  };
  if (Crypto.prototype.randomUUID) {
    const digit = (mark) => (mark === "x" ? next() % 16 : 8 + (next() % 4)).toString(16);
    Crypto.prototype.randomUUID = () => "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, digit);
  }

  if (!clockShift) return;
  const SystemDate = Date;
  const systemNow = Date.now;
  const now = () => systemNow() + clockShift;
  SystemDate.now = now;
  window.Date = new Proxy(SystemDate, {
    construct: (target, values, subclass) => Reflect.construct(target, values.length ? values : [now()], subclass),
    apply: () => new SystemDate(now()).toString(),
  });
  SystemDate.prototype.constructor = window.Date;
}
