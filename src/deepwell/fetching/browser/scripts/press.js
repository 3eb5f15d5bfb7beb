// A click with the events that a mouse would send, whatever covers the element.
(element) => {
  const view = element.ownerDocument.defaultView;
  const menu = element.localName === "option" && element.closest("select");
  if (menu) {
    element.selected = true;
    for (const type of ["input", "change"]) menu.dispatchEvent(new view.Event(type, { bubbles: true }));
    return;
  }
  const options = { bubbles: true, cancelable: true, composed: true, view };
  for (const phase of ["down", "up"]) {
    element.dispatchEvent(new view.PointerEvent(`pointer${phase}`, options));
    element.dispatchEvent(new view.MouseEvent(`mouse${phase}`, options));
  }
  if (element.click) element.click();
  else element.dispatchEvent(new view.MouseEvent("click", options));
}
