// Small widgets with the habits of real ones. Each answers only to trusted events, and reports its
// value through `ask`.
const make = (tag, attributes = {}, ...children) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
};
const onClick = (element, act) => element.addEventListener("click", (event) => event.isTrusted && act(event));
const BOX = "display:inline-block;width:200px;min-height:30px;border:1px solid #888;vertical-align:middle";

function popup(anchor, parent = document.body) {
  const { left, bottom } = anchor.getBoundingClientRect();
  const box = make("div", { style: `position:fixed;left:${left}px;top:${bottom}px;width:230px;background:#fff;border:1px solid` });
  parent.append(box);
  const closes = (event) => event.composedPath().some((each) => each === box || each === anchor) || box.remove();
  document.addEventListener("mousedown", closes);
  return box;
}

// A read-only input. Its list is in a portal and draws only the rows in view, with no roles. The
// nodes that have the role are copies with no width.
function virtualSelect(place, key, values) {
  const input = make("input", { id: key, role: "combobox", readonly: "", style: "opacity:0;width:4px;border:0" });
  const shown = make("span"), field = make("div", { style: BOX }, shown, input);
  place.append(field);
  onClick(field, () => {
    const box = popup(field), view = make("div", { style: "height:120px;overflow:auto;position:relative" });
    box.append(make("div", { role: "listbox", style: "width:0;height:0;overflow:hidden" }, make("div", { role: "option" }, "0")), view);
    const draw = () => {
      const first = Math.floor(view.scrollTop / 24);
      view.replaceChildren(make("div", { style: `height:${24 * values.length}px` }), ...values.slice(first, first + 6).map((value, at) => {
        const row = make("div", { class: "row", style: `position:absolute;top:${24 * (first + at)}px;height:24px;width:100%;cursor:pointer` }, value);
        onClick(row, () => { shown.textContent = value; box.remove(); ask({ [key]: value }); });
        return row;
      }));
    };
    view.onscroll = draw;
    draw();
  });
}

// A button in a shadow root, whose list stays open and which shows only a count.
function countingSelect(place, key, values) {
  const root = place.appendChild(make("span")).attachShadow({ mode: "open" }), chosen = new Set();
  const button = make("button", { type: "button", "aria-haspopup": "listbox", style: BOX }, "Choose");
  root.append(button);
  onClick(button, () => popup(button, root).append(make("ul", { role: "listbox", "aria-multiselectable": "true" }, ...values.map((value) => {
    const option = make("li", { role: "option", "aria-selected": chosen.has(value) }, value);
    onClick(option, () => {
      option.ariaSelected = !chosen.delete(value) && Boolean(chosen.add(value));
      button.textContent = `${chosen.size} selected`;
      ask({ [key]: [...chosen].join() });
    });
    return option;
  }))));
}

// Its options come from the server as one types, and text that is no option is dropped.
function remoteSelect(place, key) {
  const input = make("input", { id: key, role: "combobox", style: BOX });
  let box, chosen = "";
  place.append(input);
  input.oninput = async () => {
    const values = await (await fetch(`/towns?starts=${input.value}`)).json();
    box?.remove();
    (box = popup(input)).append(...values.map((value) => {
      const option = make("div", { role: "option" }, value);
      option.onmousedown = (event) => event.preventDefault();
      onClick(option, () => { input.value = chosen = value; box.remove(); ask({ [key]: value }); });
      return option;
    }));
  };
  input.onblur = () => { input.value = chosen; };
}

// A read-only box that writes days first. With two keys, it takes a range.
function calendar(input, keys, done = ask) {
  let month = new Date(2001, 0, 1), picked = [];
  const iso = (day) => day.toLocaleDateString("sv");
  onClick(input, () => {
    const box = popup(input), arrow = (text, step) => {
      const button = make("button", { type: "button" }, text);
      button.onclick = () => { month = new Date(month.getFullYear(), month.getMonth() + step, 1); draw(); };
      return button;
    };
    const cell = (at) => {
      const day = new Date(month.getFullYear(), month.getMonth(), at - month.getDay() + 1);
      const element = make("span", { style: "display:inline-block;width:32px" }, day.getDate());
      onClick(element, () => {
        if (picked.push(day) < keys.length) return;
        input.value = picked.map((each) => each.toLocaleDateString("en-GB")).join(" - ");
        done(Object.fromEntries(keys.map((key, n) => [key, iso(picked[n])])));
        picked = [];
        box.remove();
      });
      return element;
    };
    const draw = () => box.replaceChildren(
      make("div", {}, arrow("‹", -1), month.toLocaleDateString("en", { month: "long", year: "numeric" }), arrow("›", 1)),
      ...Array.from({ length: 42 }, (_, at) => cell(at)));
    draw();
  });
}

function segments(place, key) {
  const parts = [["month", 12], ["day", 31], ["year", 9999]].map(([name, most]) =>
    make("span", { role: "spinbutton", tabindex: 0, "aria-label": name, "aria-valuemax": most, style: "padding:4px" }, "––"));
  place.append(make("div", { role: "group", style: BOX }, ...parts));
  for (const part of parts) {
    part.onfocus = () => { part.typed = ""; };
    part.onkeydown = ({ key: digit }) => {
      if (!/^\d$/.test(digit)) return;
      part.textContent = part.typed += digit;
      part.ariaValueNow = Number(part.typed);
      const [month, day, year] = parts.map((each) => each.textContent);
      if (year.length === 4) ask({ [key]: `${year}-${month}-${day}` });
    };
  }
}

// Two thumbs with no roles. Only the text under the track shows their values.
function slider(place, keys, most, step) {
  const values = [0, most], text = make("div"), track = make("div", { style: "position:relative;width:300px;height:8px;margin:12px;background:#ccc" });
  const draw = () => {
    thumbs.forEach((thumb, n) => { thumb.style.left = `${100 * values[n] / most}%`; });
    text.textContent = values.join(" to ");
  };
  const send = () => ask({ [keys[0]]: values[0], [keys[1]]: values[1] });
  const thumbs = keys.map((_, n) => {
    const thumb = make("span", { tabindex: 0, style: "position:absolute;width:16px;height:16px;margin:-4px -8px;background:#333" });
    const set = (value) => { values[n] = Math.min(most, Math.max(0, Math.round(value / step) * step)); draw(); };
    thumb.onpointerdown = ({ pointerId }) => thumb.setPointerCapture(pointerId);
    thumb.onpointermove = ({ buttons, clientX }) => buttons && set((clientX - track.getBoundingClientRect().left) / 300 * most);
    thumb.onpointerup = thumb.onkeyup = send;
    thumb.onkeydown = ({ key }) => set(values[n] + step * ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0));
    return thumb;
  });
  track.append(...thumbs);
  place.append(track, text);
  draw();
}
