// Sets and reads native controls, and sends their form.

function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function write(box, text) {
  // Frameworks watch the element's own setter to tell their writes from a person's.
  const setter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value")?.set;
  if (setter) setter.call(box, text);
  else box.textContent = text;
  announce(box);
}

function read(control) {
  if (control.localName === "select") return Array.from(control.selectedOptions, (option) => option.value);
  if (["radio", "checkbox"].includes(control.type)) return control.checked;
  const state = control.ariaChecked ?? control.ariaPressed ?? control.ariaSelected;
  if (state !== null) return state === "true";
  return control.localName === "input" || control.localName === "textarea" ? control.value : null;
}

Object.assign(actions, {
  read,
  leave: (box) => box.blur(),
  hasFace: (select) => Boolean(widgetOf(select).face) && isRendered(fieldOf(select)),

  // Returns "type" when the text should go in by keyboard, or the most characters if it is too long.
  prepare(box, text) {
    if (box.disabled) return "disabled";
    if (box.maxLength > 0 && text.length > box.maxLength) return box.maxLength;
    if (!text && read(box) === "") return null;
    const typed = box.isContentEditable || ["text", "search", "textarea", "tel", "url", "email", "number"].includes(box.type);
    box.focus();
    if (!typed || !text || box.readOnly || box.getRootNode().activeElement !== box) return write(box, text), box.blur();
    if (box.select) box.select();
    else box.ownerDocument.getSelection().selectAllChildren(box);
    return "type";
  },

  check(box, wanted) {
    if (box.disabled) return "disabled";
    if (read(box) !== wanted) box.localName === "input" ? box.click() : press(box);
  },

  select(list, values) {
    if (list.disabled) return "disabled";
    const before = String(read(list));
    for (const option of list.options) option.selected = values.includes(option.value);
    if (String(read(list)) !== before) announce(list);
  },

  // What the browser would refuse to send.
  complaint(control) {
    const { form } = control;
    if (!form || form.noValidate) return null;
    const field = [...form.elements].find((each) => each.willValidate && !each.validity.valid);
    return field ? [field.name || field.id, field.validationMessage] : null;
  },

  // Enter presses a form's first button, which may do anything; so there it is only acted out.
  enter(box) {
    box.focus();
    const isButton = (field) => ["submit", "image"].includes(field.type);
    if (![...(box.form?.elements ?? [])].some(isButton) && box.localName === "input") return "press";
    for (const type of ["keydown", "keypress", "keyup"]) {
      box.dispatchEvent(new KeyboardEvent(type, { key: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true }));
    }
  },

  send(control, { buttonWords, hasResults }) {
    // A form with no address of its own would only load the page again, without those results.
    if (hasResults && !control.form?.getAttribute("action")) return;
    if (control.form) return HTMLFormElement.prototype.requestSubmit.call(control.form);
    // With no form, a plain element that says "Search" may be all the button there is.
    const says = new RegExp(`^(${buttonWords})$`, "i");
    for (let around = control.parentElement, up = 0; around && up < 3; around = around.parentElement, up++) {
      const button = [...around.querySelectorAll("div, span")].findLast(
        (each) => says.test(each.innerText.trim()) && control.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING && !each.closest("a"),
      );
      if (button) return press(button);
    }
  },
});
