// A frame's markup as it is drawn: open shadow roots in place, and each element marked with its
// number, so that a node of the snapshot can be found again in the live page. `deepwell-css` says
// what the style sheets do to an element.
(frame) => {
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const EMPTIED = new Set(["script", "noscript", "template", "noembed", "noframes"]);
  const INLINE = /^(a|b|em|i|label|small|span|strong|time|.*-.*)$/;
  const LINKS = new Set(["href", "src", "action"]);
  const elements = (window[Symbol.for("deepwell.nodes")] = []);
  const frames = [];
  const out = [];
  const escape = (text) =>
    text.replace(/[&<>"]/g, (c) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" })[c]);
  const resolve = (link) => (link.startsWith("#") ? link : (URL.parse(link, document.baseURI)?.href ?? link));

  function childrenOf(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : element.childNodes;
  }

  // How a style sheet departs from the markup: text for screen readers, or a box of its own.
  function drawnAs(element, { display, position, overflow }) {
    if (position === "absolute" && overflow !== "visible" && element.offsetWidth <= 1) return "unseen";
    if (!INLINE.test(element.localName) || display === "inline" || display === "contents") return "";
    return display.startsWith("inline") ? "box" : "block";
  }

  function write(node) {
    if (node.nodeType === Node.TEXT_NODE) return out.push(escape(node.data));
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const name = Reflect.get(Element.prototype, "localName", node);
    if (name === "slot") return childrenOf(node).forEach(write);
    const number = elements.push(node) - 1;
    const holdsFrame = name === "iframe" || name === "frame";
    const asDiv = holdsFrame || name === "frameset" || (frame > 0 && name === "body");
    const tag = asDiv ? "div" : name;
    const style = getComputedStyle(node);
    const hidden = style.display === "none" || style.visibility === "hidden";
    const drawn = hidden ? "hidden" : drawnAs(node, style);
    out.push(`<${tag} data-deepwell-node="${frame}.${number}"${drawn ? ` deepwell-css="${drawn}"` : ""}`);
    // Through the prototype, since a form's controls shadow its properties by name.
    for (const { name, value } of holdsFrame ? [] : Reflect.get(Element.prototype, "attributes", node)) {
      if (name.includes("deepwell-") || /["'<>=]/.test(name)) continue;
      out.push(` ${name}="${escape(frame > 0 && LINKS.has(name) ? resolve(value) : value)}"`);
    }
    out.push(">");
    if (holdsFrame && !hidden) {
      frames.push([number, node.offsetWidth]);
      out.push(`<!--frame ${number}-->`);
    } else if (name === "style") out.push(node.textContent.replaceAll("<", "\\3c "));
    else if (!holdsFrame && !EMPTIED.has(name)) childrenOf(node).forEach(write);
    if (!VOID.has(tag)) out.push(`</${tag}>`);
  }

  if (frame === 0 && document.compatMode === "CSS1Compat") out.push("<!doctype html>");
  const root = frame === 0 ? document.documentElement : document.body;
  if (root) write(root);
  return JSON.stringify({ html: out.join("").toWellFormed(), frames, charset: document.characterSet });
}
