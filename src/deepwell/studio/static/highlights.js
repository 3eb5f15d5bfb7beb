// Draws highlights over a snapshot, in a layer that the page's styles cannot reach.

const STYLE = `
  div { position: absolute; box-sizing: border-box; border-radius: 3px; --tint: var(--colour, #17252b) }
  span { position: absolute; left: -2px; bottom: 100%; padding: 0 5px; border-radius: 3px; white-space: nowrap;
    zoom: var(--zoom); font: 600 11px/16px system-ui, sans-serif; color: #fff; background: var(--tint) }
  .label-below span { bottom: auto; top: 100% }
  .label-right span { left: auto; right: -2px }
  .record { border-left: 3px solid #0f5c6e66; border-radius: 0; translate: -4px }
  .value { border-bottom: 2px solid var(--tint); border-radius: 3px 3px 0 0; background: color-mix(in srgb, var(--tint) 9%, transparent) }
  .selected { border: 2px solid var(--tint); background: color-mix(in srgb, var(--tint) 15%, transparent) }
  .rejected { border: 2px dashed #b42318; --tint: #b42318; background: linear-gradient(#b42318 0 0) center / 100% 2px no-repeat #b423180f }
  .question, .odd, .skipped { border: 2px dashed #9a5b00; --tint: #9a5b00 }
  .next { border: 2px dotted var(--tint) }
  :is(.example, .rejected, .question, .odd) span { left: auto; right: -13px; bottom: auto; top: -8px; width: 14px; padding: 0;
    border-radius: 50%; font-size: 10px; line-height: 14px; text-align: center; box-shadow: 0 0 0 1.5px #fff }
  .edge:is(.example, .rejected, .question, .odd) span { right: 2px }
  .next span { left: calc(100% + 6px); bottom: calc(50% - 8px) }
  .hover { z-index: 1; outline: 2px solid #17252b; box-shadow: 0 0 0 4px #fff9 }
  .hover span { margin: 5px 0; padding: 3px 8px; border-radius: 5px; font-weight: 500; font-size: 12px }`;
const PADDING = 2;

export class Highlights {
  #highlights = [];
  #hover = null;
  #pending = false;

  constructor(snapshot) {
    const { doc } = (this.snapshot = snapshot);
    this.host = doc.createElement("deepwell-highlights");
    this.layers = [doc.createElement("section"), doc.createElement("section")];
    const style = Object.assign(doc.createElement("style"), { textContent: STYLE });
    this.host.attachShadow({ mode: "open" }).append(style, ...this.layers);
    doc.documentElement.append(this.host);
    // Scrolling brings more into view, and late styles and pictures move things.
    for (const event of ["scroll", "load", "error"]) doc.addEventListener(event, () => this.refresh(), true);
    doc.fonts.addEventListener("loadingdone", () => this.refresh());
  }

  /** A highlight is { kind, nodes, colour, label, whole, part, offset, record }. */
  set(highlights) {
    this.#highlights = highlights;
    this.#drawAll();
  }

  hover(highlight) {
    this.#hover = highlight && { kind: "hover", ...highlight };
    this.#draw(this.layers[1], highlight ? [this.#hover] : []);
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
    const resizeHost = (size) => {
      const rules = `all: initial; position: absolute; left: 0; top: 0; z-index: 2147483647; overflow: hidden; pointer-events: none; ${size}`;
      this.host.style.cssText = rules.replaceAll(";", " !important;");
    };
    resizeHost("width: 0; height: 0;");
    const page = this.snapshot.doc.scrollingElement ?? this.snapshot.doc.documentElement;
    resizeHost(`width: ${page.scrollWidth}px; height: ${page.scrollHeight}px;`);
    this.#draw(this.layers[0], this.#highlights);
    this.hover(this.#hover);
  }

  #draw(layer, highlights) {
    const { doc, frame } = this.snapshot;
    const { innerWidth, innerHeight } = frame.contentWindow;
    const origin = this.host.getBoundingClientRect();
    const elements = [];
    const isOffscreen = (box) => Boolean(box) && (box.bottom < -innerHeight || box.top > 2 * innerHeight);
    // On a long page, measuring a record once saves measuring each of its values.
    const offscreenRecords = new Map();
    for (const highlight of highlights) {
      if (highlight.record && !offscreenRecords.has(highlight.record)) offscreenRecords.set(highlight.record, isOffscreen(this.snapshot.box(highlight.record, { whole: true })));
      const box = !offscreenRecords.get(highlight.record) && this.snapshot.box(highlight.nodes, highlight);
      if (!box || isOffscreen(box)) continue;
      const element = doc.createElement("div");
      const isHover = highlight.kind === "hover";
      element.className = `${highlight.kind} ${box.top < 30 ? "label-below" : ""} ${isHover && box.left > innerWidth * 0.6 ? "label-right" : ""}`;
      element.classList.toggle("edge", box.right > innerWidth - 20);
      element.style.cssText = `left: ${box.left - origin.left - PADDING}px; top: ${box.top - origin.top - 1}px;
        width: ${box.right - box.left + 2 * PADDING}px; height: ${box.bottom - box.top + 2}px`;
      if (highlight.colour) element.style.setProperty("--colour", highlight.colour);
      if (highlight.label) element.appendChild(doc.createElement("span")).textContent = highlight.label;
      elements.push(element);
    }
    layer.replaceChildren(...elements);
  }
}
