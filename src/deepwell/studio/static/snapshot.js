// A site's page, built node by node in a sandboxed frame. A node's id is its index in `rows`.

import { h } from "./dom.js";
import { request, withToken } from "./store.js";

const NAMESPACES = {
  html: "http://www.w3.org/1999/xhtml",
  svg: "http://www.w3.org/2000/svg",
  math: "http://www.w3.org/1998/Math/MathML",
};
// Pages hide and lock themselves until their scripts have run.
const OVERRIDES = `
  html, body { visibility: visible !important; opacity: 1 !important; scroll-behavior: auto !important }
  html { overflow: auto !important }
  * { cursor: crosshair !important; user-select: text !important; transition: none !important }
  svg:not([width], [height]) { max-height: 6em }`;
const UNPOSITIONED = "body * { position: static !important; transform: none !important; height: auto !important }";
const HIDDEN_TAGS = new Set(["head", "style", "option", "optgroup", "svg", "textarea"]);

export const collapseWhitespace = (text) => text.replace(/\s+/g, " ").trim();

export class Snapshot {
  #characters = new Map();

  static async load(number, container) {
    const frame = h("iframe", { sandbox: "allow-same-origin", src: withToken(`/frame/${number}`), title: "The site's page", tabindex: -1 });
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    container.append(frame);
    const [rows] = await Promise.all([request(`/api/nodes/${number}`), loaded]);
    return new Snapshot(number, frame, rows);
  }

  // The tree is kept in arrays, since a form's controls can shadow its properties by their ids.
  constructor(number, frame, rows) {
    Object.assign(this, { number, frame, rows, doc: frame.contentDocument });
    this.children = rows.map(() => []);
    this.nodes = rows.map((row) => this.#createNode(row));
    this.numbers = new Map(this.nodes.map((node, id) => [node, id]));
    rows.forEach(([parent], id) => {
      if (parent < 0) return;
      this.children[parent].push(id);
      Node.prototype.appendChild.call(this.nodes[parent], this.nodes[id]);
    });
    this.doc.documentElement.replaceWith(this.nodes[0]);
    const overrides = new frame.contentWindow.CSSStyleSheet();
    overrides.replaceSync(OVERRIDES);
    this.doc.adoptedStyleSheets = [overrides];
    // If every style sheet fails to load, elements positioned by inline styles would cover the rest.
    const links = this.nodes.filter((_, id) => this.tag(id) === "link");
    const fails = (link) =>
      new Promise((resolve) => (link.href === "data:," ? resolve() : link.addEventListener("error", resolve)));
    if (links.length) Promise.all(links.map(fails)).then(() => overrides.insertRule(UNPOSITIONED));
  }

  #createNode([, name, attributes, namespace]) {
    if (!attributes) return this.doc.createTextNode(name);
    const element = this.doc.createElementNS(NAMESPACES[namespace], /^[a-z][\w.-]*$/i.test(name) ? name : "span");
    for (const [key, value] of Object.entries(attributes)) if (/^[a-z_][\w.-]*$/i.test(key)) element.setAttribute(key, value);
    return element;
  }

  parent = (id) => this.rows[id][0];
  isText = (id) => !this.rows[id][2];
  tag = (id) => (this.isText(id) ? null : this.rows[id][1]);
  text = (id) => collapseWhitespace(this.nodes[id].textContent);
  /** Returns the children that have visible text. */
  childrenWithText = (id) => this.children[id].filter((child) => this.tag(child) !== "style" && this.text(child));

  *ancestorsOrSelf(id) {
    for (; id >= 0; id = this.parent(id)) yield id;
  }

  /** Returns every text, image and input that can be picked, in document order. */
  leaves() {
    const isLeaf = (id) => (this.isText(id) ? this.text(id) : ["img", "input"].includes(this.tag(id)));
    const isVisible = (id) => ![...this.ancestorsOrSelf(id)].some((outer) => HIDDEN_TAGS.has(this.tag(outer)));
    return (this.cachedLeaves ??= [...this.rows.keys()].filter((id) => isLeaf(id) && isVisible(id)));
  }

  /** Returns the box around some nodes' text or, with `whole`, around the nodes themselves. */
  box(numbers, { whole, part, offset = 0 } = {}) {
    const range = this.doc.createRange();
    const measure = (id) => {
      if (whole || !this.text(id)) range.selectNode(this.nodes[id]);
      else if (!(part && this.#find(range, id, part, offset))) range.selectNodeContents(this.nodes[id]);
      return range.getBoundingClientRect();
    };
    const boxes = numbers.map(measure).filter((box) => box.width && box.height);
    if (!boxes.length) return null;
    const min = (side) => Math.min(...boxes.map((box) => box[side]));
    const max = (side) => Math.max(...boxes.map((box) => box[side]));
    return { left: min("left"), top: min("top"), right: max("right"), bottom: max("bottom") };
  }

  /** Returns a node's text without white space, and the text node and offset of each character. */
  #charactersOf(id) {
    if (!this.#characters.has(id)) {
      const positions = [];
      const walk = (node) => {
        if (!this.isText(node)) return this.children[node].forEach(walk);
        for (const character of this.nodes[node].data.matchAll(/\S/g)) positions.push([this.nodes[node], character.index, character[0]]);
      };
      walk(id);
      this.#characters.set(id, { positions, text: positions.map((position) => position[2]).join("") });
    }
    return this.#characters.get(id);
  }

  /** Sets a range on a substring at or after an offset, both ignoring white space. Returns whether it was found. */
  #find(range, id, part, offset) {
    const { positions, text } = this.#charactersOf(id);
    const wanted = part.replace(/\s/g, "");
    const start = text.indexOf(wanted, offset);
    if (start < 0) return false;
    const [last, end] = positions[start + wanted.length - 1];
    range.setStart(...positions[start].slice(0, 2));
    range.setEnd(last, end + 1);
    return true;
  }

  reveal(id, block = "nearest") {
    const box = this.box([id]);
    const { innerWidth, innerHeight } = this.frame.contentWindow;
    if (!box || (box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth)) return;
    const element = this.nodes[this.isText(id) ? this.parent(id) : id];
    Element.prototype.scrollIntoView.call(element, { block, inline: "nearest" });
  }

  /** Turns the site's styles on or off. With them off, hidden and covered nodes can be picked. */
  setStyled(styled) {
    for (const sheet of this.doc.styleSheets) sheet.disabled = !styled;
    if (styled === (this.styled ?? true)) return;
    this.styled = styled;
    this.rows.forEach(([, , attributes], id) => {
      if (attributes?.style) Element.prototype.setAttribute.call(this.nodes[id], "style", styled ? attributes.style : "");
    });
  }
}
