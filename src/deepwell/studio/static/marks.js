// Draws highlights over a snapshot, in a layer that the page's styles cannot reach.

const STYLE = `
  div { position: absolute; box-sizing: border-box; border-radius: 3px; --ink: var(--colour, #17252b) }
  span { position: absolute; left: -2px; bottom: 100%; padding: 0 5px; border-radius: 3px; white-space: nowrap;
    zoom: var(--zoom); font: 600 11px/16px system-ui, sans-serif; color: #fff; background: var(--ink) }
  .low span { bottom: auto; top: 100% }
  .far span { left: auto; right: -2px }
  .record { border-left: 3px solid #0f5c6e66; border-radius: 0; translate: -4px }
  .value { border-bottom: 2px solid var(--ink); border-radius: 3px 3px 0 0; background: color-mix(in srgb, var(--ink) 9%, transparent) }
  .chosen { border: 2px solid var(--ink); background: color-mix(in srgb, var(--ink) 15%, transparent) }
  .rejected { border: 2px dashed #b42318; --ink: #b42318; background: linear-gradient(#b42318 0 0) center / 100% 2px no-repeat #b423180f }
  .doubt, .odd, .skipped { border: 2px dashed #9a5b00; --ink: #9a5b00 }
  .next { border: 2px dotted var(--ink) }
  :is(.example, .rejected, .doubt, .odd) span { left: auto; right: -13px; bottom: auto; top: -8px; width: 14px; padding: 0;
    border-radius: 50%; font-size: 10px; line-height: 14px; text-align: center; box-shadow: 0 0 0 1.5px #fff }
  .edge:is(.example, .rejected, .doubt, .odd) span { right: 2px }
  .next span { left: calc(100% + 6px); bottom: calc(50% - 8px) }
  .hover { z-index: 1; outline: 2px solid #17252b; box-shadow: 0 0 0 4px #fff9 }
  .hover span { margin: 5px 0; padding: 3px 8px; border-radius: 5px; font-weight: 500; font-size: 12px }`;
const PADDING = 2;

export class Marks {
  #marks = [];
  #hover = null;
  #pending = false;

  constructor(snapshot) {
    const { doc } = (this.snapshot = snapshot);
    this.host = doc.createElement("deepwell-marks");
    this.layers = [doc.createElement("section"), doc.createElement("section")];
    const style = Object.assign(doc.createElement("style"), { textContent: STYLE });
    this.host.attachShadow({ mode: "open" }).append(style, ...this.layers);
    doc.documentElement.append(this.host);
    // Scrolling brings more into view, and late styles and pictures move things.
    for (const event of ["scroll", "load", "error"]) doc.addEventListener(event, () => this.refresh(), true);
    doc.fonts.addEventListener("loadingdone", () => this.refresh());
  }

  /** A mark is { kind, nodes, colour, label, whole, part, record }. */
  set(marks) {
    this.#marks = marks;
    this.#drawAll();
  }

  hover(mark) {
    this.#hover = mark && { kind: "hover", ...mark };
    this.#draw(this.layers[1], mark ? [this.#hover] : []);
  }

  /** Labels keep their size while the page is shrunk to fit. */
  rescale(scale) {
    for (const layer of this.layers) layer.style.setProperty("--zoom", 1 / scale);
    this.refresh();
  }

  refresh() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      if (this.snapshot.frame.contentWindow) this.#drawAll();
    });
  }

  #drawAll() {
    const place = (size) => {
      const rules = `all: initial; position: absolute; left: 0; top: 0; z-index: 2147483647; overflow: hidden; pointer-events: none; ${size}`;
      this.host.style.cssText = rules.replaceAll(";", " !important;");
    };
    place("width: 0; height: 0;");
    const page = this.snapshot.doc.scrollingElement ?? this.snapshot.doc.documentElement;
    place(`width: ${page.scrollWidth}px; height: ${page.scrollHeight}px;`);
    this.#draw(this.layers[0], this.#marks);
    this.hover(this.#hover);
  }

  #draw(layer, marks) {
    const { doc, frame } = this.snapshot;
    const { innerWidth, innerHeight } = frame.contentWindow;
    const origin = this.host.getBoundingClientRect();
    const drawn = [];
    const isFar = (box) => Boolean(box) && (box.bottom < -innerHeight || box.top > 2 * innerHeight);
    // On a long page, one look at a record spares measuring each of its values.
    const far = new Map();
    for (const mark of marks) {
      if (mark.record && !far.has(mark.record)) far.set(mark.record, isFar(this.snapshot.box(mark.record, { whole: true })));
      const box = !far.get(mark.record) && this.snapshot.box(mark.nodes, mark);
      if (!box || isFar(box)) continue;
      const element = doc.createElement("div");
      const isHover = mark.kind === "hover";
      element.className = `${mark.kind} ${box.top < 30 ? "low" : ""} ${isHover && box.left > innerWidth * 0.6 ? "far" : ""}`;
      element.classList.toggle("edge", box.right > innerWidth - 20);
      element.style.cssText = `left: ${box.left - origin.left - PADDING}px; top: ${box.top - origin.top - 1}px;
        width: ${box.right - box.left + 2 * PADDING}px; height: ${box.bottom - box.top + 2}px`;
      if (mark.colour) element.style.setProperty("--colour", mark.colour);
      if (mark.label) element.appendChild(doc.createElement("span")).textContent = mark.label;
      drawn.push(element);
    }
    layer.replaceChildren(...drawn);
  }
}
