// Finds where the mouse must be to press an element, and waits for the page to be drawn.

const LONGEST_FRAME_MS = 100, MOST_FRAMES = 30;
const SPOTS = [0.5, 0.65, 0.35, 0.8, 0.2, 0.95];

// A page that is not in view draws no frames.
const nextFrame = () => new Promise((resolve) => {
  requestAnimationFrame(resolve);
  AbortSignal.timeout(LONGEST_FRAME_MS).onabort = resolve;
});

function finishAnimations(page) {
  const roots = [page, ...descendants(page.documentElement).map((element) => element.shadowRoot).filter(Boolean)];
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playbackRate && animation.effect?.getComputedTiming().endTime < Infinity) animation.finish();
  }
}

// Returns the first result of `look` that is truthy, within so many frames.
async function within(node, frames, look) {
  for (let waited = 0; waited < frames; waited++) {
    await nextFrame();
    finishAnimations(node.ownerDocument);
    const found = look();
    if (found) return found;
  }
  return null;
}

function untilStill(element) {
  let last = null;
  return within(element, MOST_FRAMES, () => last === (last = JSON.stringify(rectOf(element))));
}

function elementAt(page, x, y) {
  let hit = page.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

function inTopFrame(page, x, y) {
  const frame = page.defaultView.frameElement;
  if (!frame) return [x, y];
  return inTopFrame(frame.ownerDocument, x + rectOf(frame).left + frame.clientLeft, y + rectOf(frame).top + frame.clientTop);
}

// Returns a point at which a click reaches the element, or null if it is covered.
async function aim(element, avoids = () => false) {
  const page = element.ownerDocument;
  const reaches = (hit) => hit && !avoids(hit)
    && (isWithin(hit, element) || (isWithin(element, hit) && rectOf(hit).height < 2 * rectOf(element).height + 16));
  for (const block of [null, "nearest", "center"]) {
    if (block) element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    await untilStill(element);
    const { left, top, width, height } = rectOf(element), y = top + height / 2;
    const x = SPOTS.map((share) => left + share * width).find((at) => reaches(elementAt(page, at, y)));
    if (x !== undefined && width > 0) return inTopFrame(page, x, y);
  }
  return null;
}

// A field's tags and its icons may remove a value. The rest of it opens its popup.
function aimAtField(node) {
  const field = fieldOf(node), { top, bottom } = rectOf(field);
  // The popup needs room, and scrolling may close it once it is open.
  if (top < 0 || bottom > 0.6 * innerHeight) field.scrollIntoView({ block: "center", behavior: "instant" });
  const isOwnButton = (element) => isWithin(element, field) && element !== field && !isWithin(node, element)
    && element.matches(`${PRESSABLE},svg`) && rectOf(element).width < 0.5 * rectOf(field).width;
  const isTyped = node.localName === "input" && rectOf(node).width > 40 && styleOf(node).pointerEvents !== "none";
  return aim(isTyped && isRendered(node) ? node : field, (hit) => closestWhere(hit, isOwnButton, 4));
}

function activeElement(page) {
  let active = page.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  return active;
}

Object.assign(actions, {
  aim: (element) => aim(element), aimAtField, press,
  drawn: (node) => within(node, 2, () => false),
  focus: (node) => node.focus({ preventScroll: true }),
  isGone: (node) => !node.isConnected,
});
