// Works a form's controls as a person would. Each action gets the control and one argument.
({
  // Returns "type" when the text should go in by keyboard.
  prepare(box, text) {
    if (box.disabled) return "disabled";
    if (box.maxLength > 0 && text.length > box.maxLength) return box.maxLength;
    const typed = box.isContentEditable || ["text", "search", "textarea", "tel", "url", "email"].includes(box.type);
    box.focus();
    if (typed && text && !box.readOnly && box.getRootNode().activeElement === box) {
      if (box.select) box.select();
      else box.ownerDocument.getSelection().selectAllChildren(box);
      this.watch(box);
      return "type";
    }
    this.write(box, text);
  },

  write(box, text) {
    // Frameworks watch the element's own setter to tell their writes from a person's.
    const setter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value")?.set;
    if (setter) setter.call(box, text);
    else box.textContent = text;
    this.announce(box);
  },

  announce(control) {
    for (const type of ["input", "change"]) {
      control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    }
  },

  leave: (box) => box.blur(),

  check(box, wanted) {
    if (box.disabled) return "disabled";
    if (this.read(box) !== wanted) box.click();
  },

  // Returns "open" for a scripted list, whose options come when it is pressed.
  select(list, values) {
    if (list.disabled) return "disabled";
    if (list.localName !== "select") return this.watch(list), this.press(list), "open";
    const before = String(this.read(list));
    for (const option of list.options) option.selected = values.includes(option.value);
    if (String(this.read(list)) !== before) this.announce(list);
  },

  read(control) {
    if (control.localName === "select") return [...control.selectedOptions].map((o) => o.value);
    if (["radio", "checkbox"].includes(control.type)) return control.checked;
    if (control.hasAttribute("aria-checked")) return control.getAttribute("aria-checked") === "true";
    return control.localName === "input" || control.localName === "textarea" ? control.value : null;
  },

  // Suggestions are what becomes visible close under the box once it is used.
  nearby(box) {
    const edge = box.getBoundingClientRect();
    const roots = new Set([box.ownerDocument, box.getRootNode()]);
    return [...roots].flatMap((root) => [...root.querySelectorAll("li, div, span, a, p, td, button, [role=option]")]).filter((element) => {
      const rect = element.getBoundingClientRect();
      const near = rect.top >= edge.top && rect.top < edge.bottom + 500 && rect.left < edge.right + 50 && rect.right > edge.left;
      return rect.height > 0 && (near || element.role === "option") && element.checkVisibility({ visibilityProperty: true });
    });
  },

  watch(box) {
    window[Symbol.for("deepwell.before")] = new Set([...box.getRootNode().querySelectorAll("*")].filter((e) => e.checkVisibility({ visibilityProperty: true })));
  },

  suggestions(box) {
    const before = window[Symbol.for("deepwell.before")] ?? new Set();
    const fresh = this.nearby(box).filter((element) => !before.has(element) && element.innerText.trim());
    const marked = fresh.filter((element) => element.role === "option");
    const listed = fresh.filter((element) => element.localName === "li");
    const whole = fresh.filter((element) => element.localName !== "span" && !element.querySelector("div, p, td, button"));
    // A link to another page is a search result, not a value for this box.
    const leaves = (element) => /^(?!#|javascript:)./.test((element.closest("a") ?? element.querySelector("a"))?.getAttribute("href") ?? "");
    const found = [marked, listed, whole].find((list) => list.length)?.filter((element) => !leaves(element)) ?? [];
    window[Symbol.for("deepwell.suggestions")] = found;
    const beside = [...(box.parentElement?.children ?? [])];
    // An empty hidden field that goes with the box is waiting for the id of a suggestion.
    const waiting = [...(box.form?.elements ?? [])].filter((field) => field.type === "hidden" && !field.value);
    const stem = (box.name || box.id).match(/[a-z]{3,}/i)?.[0];
    return {
      labels: found.map((element) => element.innerText.trim()),
      namesake: waiting.some((field) => stem && field.name.startsWith(stem)),
      neighbour: waiting.some((field) => beside.includes(field) && Math.abs(beside.indexOf(field) - beside.indexOf(box)) <= 2),
    };
  },

  pick(box, index) {
    let item = window[Symbol.for("deepwell.suggestions")][index];
    while (item.firstElementChild && item.firstElementChild.innerText === item.innerText) item = item.firstElementChild;
    item.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
    this.press(item);
  },

  // What the browser would refuse to send.
  complaint(control, button) {
    const form = control.form;
    if (!form || form.noValidate || button?.formNoValidate) return null;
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
      if (button) return this.press(button);
    }
  },
})
