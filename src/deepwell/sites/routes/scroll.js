// Brings the last record to the top of whatever scrolls it, which a virtual list needs so that no
// row is skipped. With `toEnd`, goes all the way, which is what some endless lists wait for.
async (record, toEnd) => {
  const view = record.ownerDocument.defaultView;
  const scrollers = [];
  for (let node = record; node; node = node.parentElement ?? node.getRootNode().host) {
    if (node.scrollHeight > node.clientHeight + 1) scrollers.push(node);
  }
  if (toEnd) {
    // A list may load only on coming near its end, so it is first taken away from there.
    scrollers.forEach((node) => node.scrollBy({ top: -node.clientHeight, behavior: "instant" }));
    await new Promise((resolve) => view.setTimeout(resolve, 100));
    scrollers.forEach((node) => node.scrollTo({ top: node.scrollHeight, behavior: "instant" }));
  } else record.scrollIntoView({ block: "start", behavior: "instant" });
  // A list shorter than the window cannot scroll, yet may be listening.
  view.document.dispatchEvent(new view.Event("scroll", { bubbles: true }));
}
