// A site's page, built node by node in a sandboxed frame. A node is known by its number.

import { h } from "./dom.js";
import { address, call } from "./store.js";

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
const UNSEEN = new Set(["head", "style", "option", "optgroup", "svg", "textarea"]);

export const squeeze = (text) => text.replace(/\s+/g, " ").trim();

export class Snapshot {
  #letters = new Map();

  static async load(number, holder) {
    const frame = h("iframe", { sandbox: "allow-same-origin", src: address(`/frame/${number}`), title: "The site's page", tabindex: -1 });
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    holder.append(frame);
    const [rows] = await Promise.all([call(`/api/nodes/${number}`), loaded]);
    return new Snapshot(number, frame, rows);
  }

  // The tree is kept in arrays, since a form's controls can shadow its properties by their ids.
  constructor(number, frame, rows) {
    Object.assign(this, { number, frame, rows, doc: frame.contentDocument });
    this.children = rows.map(() => []);
    this.nodes = rows.map((row) => this.#make(row));
    this.numbers = new Map(this.nodes.map((node, at) => [node, at]));
    rows.forEach(([parent], at) => {
      if (parent < 0) return;
      this.children[parent].push(at);
      Node.prototype.appendChild.call(this.nodes[parent], this.nodes[at]);
    });
    this.doc.documentElement.replaceWith(this.nodes[0]);
    const overrides = new frame.contentWindow.CSSStyleSheet();
    overrides.replaceSync(OVERRIDES);
    this.doc.adoptedStyleSheets = [overrides];
    // With none of its style sheets, what a page positions by other means lands on top of the rest.
    const links = this.nodes.filter((_, at) => this.tag(at) === "link");
    const fails = (link) =>
      new Promise((resolve) => (link.href === "data:," ? resolve() : link.addEventListener("error", resolve)));
    if (links.length) Promise.all(links.map(fails)).then(() => overrides.insertRule(UNPOSITIONED));
  }

  #make([, name, attributes, namespace]) {
    if (!attributes) return this.doc.createTextNode(name);
    const element = this.doc.createElementNS(NAMESPACES[namespace], /^[a-z][\w.-]*$/i.test(name) ? name : "span");
    for (const [key, value] of Object.entries(attributes)) if (/^[a-z_][\w.-]*$/i.test(key)) element.setAttribute(key, value);
    return element;
  }

  parent = (at) => this.rows[at][0];
  isText = (at) => !this.rows[at][2];
  tag = (at) => (this.isText(at) ? null : this.rows[at][1]);
  text = (at) => squeeze(this.nodes[at].textContent);
  /** The children that show something. */
  filled = (at) => this.children[at].filter((child) => this.tag(child) !== "style" && this.text(child));

  *lineage(at) {
    for (; at >= 0; at = this.parent(at)) yield at;
  }

  /** Every text and picture that can be picked, in page order. */
  leaves() {
    const isLeaf = (at) => (this.isText(at) ? this.text(at) : ["img", "input"].includes(this.tag(at)));
    const isSeen = (at) => ![...this.lineage(at)].some((outer) => UNSEEN.has(this.tag(outer)));
    return (this.found ??= [...this.rows.keys()].filter((at) => isLeaf(at) && isSeen(at)));
  }

  /** The box around some nodes' text or, with `whole`, around the nodes themselves. */
  box(numbers, { whole, part, nth = 0 } = {}) {
    const range = this.doc.createRange();
    const measure = (at) => {
      if (whole || !this.text(at)) range.selectNode(this.nodes[at]);
      else if (!(part && this.#find(range, at, part, nth))) range.selectNodeContents(this.nodes[at]);
      return range.getBoundingClientRect();
    };
    const boxes = numbers.map(measure).filter((box) => box.width && box.height);
    if (!boxes.length) return null;
    const least = (side) => Math.min(...boxes.map((box) => box[side]));
    const most = (side) => Math.max(...boxes.map((box) => box[side]));
    return { left: least("left"), top: least("top"), right: most("right"), bottom: most("bottom") };
  }

  /** A node's text without its white space, and the text node and offset of each letter. */
  #lettersOf(at) {
    if (!this.#letters.has(at)) {
      const places = [];
      const walk = (one) => {
        if (!this.isText(one)) return this.children[one].forEach(walk);
        for (const letter of this.nodes[one].data.matchAll(/\S/g)) places.push([this.nodes[one], letter.index, letter[0]]);
      };
      walk(at);
      this.#letters.set(at, { places, text: places.map((place) => place[2]).join("") });
    }
    return this.#letters.get(at);
  }

  /** Sets a range on a part of a node's text, whatever the white space in it, after `nth` others like it. */
  #find(range, at, part, nth) {
    const { places, text } = this.#lettersOf(at);
    const wanted = part.replace(/\s/g, "");
    let start = text.indexOf(wanted);
    while (nth-- > 0 && start >= 0) start = text.indexOf(wanted, start + 1);
    if (start < 0) return false;
    const [last, offset] = places[start + wanted.length - 1];
    range.setStart(...places[start].slice(0, 2));
    range.setEnd(last, offset + 1);
    return true;
  }

  reveal(at, block = "nearest") {
    const box = this.box([at]);
    const { innerWidth, innerHeight } = this.frame.contentWindow;
    if (!box || (box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth)) return;
    const element = this.nodes[this.isText(at) ? this.parent(at) : at];
    Element.prototype.scrollIntoView.call(element, { block, inline: "nearest" });
  }

  /** Without the site's styles, what they hide or cover can be reached. */
  setStyled(styled) {
    for (const sheet of this.doc.styleSheets) sheet.disabled = !styled;
    if (styled === (this.styled ?? true)) return;
    this.styled = styled;
    this.rows.forEach(([, , attributes], at) => {
      if (attributes?.style) Element.prototype.setAttribute.call(this.nodes[at], "style", styled ? attributes.style : "");
    });
  }
}
