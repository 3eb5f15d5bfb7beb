// Turns mouse and keyboard events into a picked node, or a substring of its text.

import { collapseWhitespace } from "./snapshot.js";

const EMPHASIS = new Set(["b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr"]);
const SEARCH_TERM = /highlight|hilite|match|term/i;
const PHRASE_TAG = /^(a|h[1-6])$/;
const PROSE_LENGTH = 50;
const DRAG_PIXELS = 5;

/** Returns the innermost element that holds all of a node's text. */
function innermost(page, id) {
  if (page.isText(id)) return page.childrenWithText(page.parent(id)).length === 1 ? page.parent(id) : id;
  const inner = page.childrenWithText(id);
  return inner.length === 1 && !page.isText(inner[0]) ? innermost(page, inner[0]) : id;
}

/** Whether an element is one phrase with some words emphasised, as search terms are in a title. */
function isPhrase(page, id) {
  const parts = page.children[id].filter((child) => page.text(child) || page.tag(child) === "br");
  const isEmphasis = (part) => EMPHASIS.has(page.tag(part)) || SEARCH_TERM.test(page.rows[part][2].class ?? "");
  const isProse = parts.length > 0 && !page.text(parts[0]).endsWith(":") && parts.filter(page.isText).map(page.text).join("").length > PROSE_LENGTH;
  if (isProse && parts.every((part) => page.isText(part) || isEmphasis(part) || page.tag(part) === "a")) return true;
  if (!parts.some(page.isText) || !parts.every((part) => page.isText(part) || isEmphasis(part))) return false;
  const isCaptioned = parts.slice(0, -1).some((part) => page.text(part).endsWith(":"));
  return !isCaptioned && (PHRASE_TAG.test(page.tag(id)) || (parts.length > 2 && page.isText(parts[0])));
}

/** Whether emphasis marks a search term, which recurs amid other words, and not a value that a sentence sets off. */
function isSearchTerm(page, id) {
  const isTitle = [...page.ancestorsOrSelf(page.parent(id))].some((outer) => PHRASE_TAG.test(page.tag(outer)));
  if (isTitle || page.tag(id) === "mark" || SEARCH_TERM.test(page.rows[id][2].class ?? "")) return true;
  const wording = (each) => page.children[page.parent(each)].filter(page.isText).map(page.text).join(" ");
  const isSame = (other) => page.tag(other) === page.tag(id) && page.text(other).toLowerCase() === page.text(id).toLowerCase();
  return page.rows.some((_, other) => isSame(other) && wording(other) !== wording(id));
}

/** Returns the node to pick: the innermost one, or the phrase that it is a mere part of. */
function intendedNode(page, id) {
  const node = innermost(page, id);
  const outer = page.parent(node);
  const isPart = outer > 0 && page.tag(node) !== "a" && isPhrase(page, outer);
  return isPart && (page.isText(node) || isSearchTerm(page, node)) ? outer : node;
}

function caretAt({ doc }, { clientX, clientY }) {
  const caret = doc.caretPositionFromPoint(clientX, clientY);
  return caret?.offsetNode.nodeType === Node.TEXT_NODE ? [caret.offsetNode, caret.offset] : null;
}

/** Returns how many signs other than white space come before a place in a text node. */
const offsetIn = (text, offset) => [...text.data.slice(0, offset).replace(/\s/g, "")].length;

/** Returns the offset of the sign under the mouse. A caret may stand just after a value's last. */
function offsetAt(page, event) {
  const [text, offset] = caretAt(page, event) ?? [];
  return text && Math.max(offsetIn(text, offset + 1) - 1, 0);
}

function nodeAt(page, event) {
  const element = page.numbers.get(event.target);
  if (element === undefined || ["html", "body"].includes(page.tag(element))) return null;
  const text = page.numbers.get(caretAt(page, event)?.[0]);
  if (text !== undefined && page.text(text)) {
    const box = page.box([text]);
    const isOver = box && event.clientX >= box.left && event.clientX <= box.right && event.clientY >= box.top && event.clientY <= box.bottom;
    if (isOver) return intendedNode(page, text);
  }
  return intendedNode(page, element);
}

/** Widens a selection to whole words and numbers, since a drag is rarely exact. */
function snapToWords(range) {
  const isInsideWord = (text, offset) => /^(\d\d|[a-zà-ž]{2})$/i.test(text.slice(Math.max(offset - 1, 0), offset + 1));
  while (isInsideWord(range.startContainer.data, range.startOffset)) range.setStart(range.startContainer, range.startOffset - 1);
  while (isInsideWord(range.endContainer.data, range.endOffset)) range.setEnd(range.endContainer, range.endOffset + 1);
}

export class Pointer {
  /** The node under the mouse or the keyboard's cursor, then each wider one that was asked for. */
  #stack = [];
  /** Where the mouse is, unless the keyboard has moved the cursor since. */
  position = null;

  /** `on` has point(node, byKey), pick(node, { part, force, point, offset }), promptForPart(node), promptForText(), focus() and start(). */
  constructor(page, on) {
    Object.assign(this, { page, on });
    const { doc } = page;
    let press = null;
    for (const name of ["click", "auxclick", "submit", "dragstart"]) doc.addEventListener(name, (event) => event.preventDefault(), true);
    doc.addEventListener("mousedown", (event) => {
      event.preventDefault();
      on.focus();
      press = event.button === 0 ? { x: event.clientX, y: event.clientY, caret: caretAt(page, event) } : null;
    });
    const onMove = (event) => {
      // Browser automation would wait on a timer after this event, and this frame runs no timers.
      event.stopImmediatePropagation();
      this.position = { x: event.clientX, y: event.clientY };
      const caret = event.buttons === 1 && press?.caret && caretAt(page, event);
      if (caret && (press.dragged || Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS)) {
        press.dragged = true;
        doc.getSelection().setBaseAndExtent(...press.caret, ...caret);
        this.#moveTo(null);
      } else if (nodeAt(page, event) !== this.#stack[0]) this.#moveTo(nodeAt(page, event));
      else if (event.target.closest?.("pre")) on.point(this.node);
    };
    page.frame.contentWindow.addEventListener("mousemove", onMove, true);
    doc.addEventListener("mouseup", () => press?.dragged && this.#pickSelection());
    doc.addEventListener("click", (event) => {
      if (press?.dragged || event.detail > 1) return;
      if (nodeAt(page, event) !== this.#stack[0]) this.#moveTo(nodeAt(page, event));
      if (this.node !== null) on.pick(this.node, { force: event.shiftKey || this.isWidened, point: { x: event.clientX, y: event.clientY }, offset: offsetAt(page, event) });
    });
    doc.documentElement.addEventListener("mouseleave", () => this.#moveTo(null));
  }

  get node() {
    return this.#stack.at(-1) ?? null;
  }

  get isWidened() {
    return this.#stack.length > 1;
  }

  #moveTo(node, byKey = false) {
    this.#stack = node === null ? [] : [node];
    if (byKey) {
      this.position = null;
      this.page.reveal(node, "center");
    }
    this.on.point(node, byKey);
  }

  #pickSelection() {
    const selection = this.page.doc.getSelection();
    const range = selection.getRangeAt(0);
    snapToWords(range);
    const part = collapseWhitespace(range.toString());
    const node = this.page.numbers.get(range.commonAncestorContainer);
    const offset = offsetIn(range.startContainer, range.startOffset);
    selection.removeAllRanges();
    if (part) this.on.pick(innermost(this.page, node), { part, force: true, offset });
  }

  /** Handles a key, and returns whether it did. */
  press({ key, shiftKey }) {
    const { page, node } = this;
    if (key.startsWith("Arrow")) {
      const next = node === null ? this.on.start() : this.#neighbour(key);
      if (next !== undefined) this.#moveTo(intendedNode(page, next), true);
    } else if (key === "f") this.on.promptForText();
    else if (node === null) return false;
    else if (key === "Enter" || key === " ") this.on.pick(node, { force: shiftKey || this.isWidened });
    else if (key === "p") this.on.promptForPart(node);
    else if (key === "w" || key === "n") {
      const wider = [...page.ancestorsOrSelf(node)].find((outer) => page.text(outer) !== page.text(node));
      if (key === "w" && wider) this.#stack.push(wider);
      else if (key === "n" && this.isWidened) this.#stack.pop();
      this.on.point(this.node, true);
    } else return false;
    return true;
  }

  /** Moves to the next text that has some words in it, and returns whether there is one. */
  find(words) {
    const { page, node } = this;
    const has = (id) => page.text(id).toLowerCase().includes(collapseWhitespace(words).toLowerCase());
    const shown = page.leaves().map((leaf) => intendedNode(page, leaf)).filter((id) => has(id) && page.box([id]));
    const next = shown.find((id) => id > (node ?? -1)) ?? shown[0];
    if (next !== undefined) this.#moveTo(next, true);
    return next !== undefined;
  }

  /** Left and right go by page order; up and down go to the nearest text that way. */
  #neighbour(key) {
    const { page, node } = this;
    const forward = key === "ArrowRight" || key === "ArrowDown";
    const others = page.leaves().filter((leaf) => (forward ? leaf > node : leaf < node) && ![...page.ancestorsOrSelf(leaf)].includes(node));
    if (!forward) others.reverse();
    const currentBox = page.box([node]);
    const isInLine = (box) => box.left < currentBox.right && box.right > currentBox.left && (forward ? box.top >= currentBox.bottom - 2 : box.bottom <= currentBox.top + 2);
    const isVertical = currentBox && (key === "ArrowUp" || key === "ArrowDown");
    const boxOf = (leaf) => page.box([leaf]);
    return (isVertical ? others.find((leaf) => boxOf(leaf) && isInLine(boxOf(leaf))) : undefined) ?? others.find(boxOf);
  }
}
