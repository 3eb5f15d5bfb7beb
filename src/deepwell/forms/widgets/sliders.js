// Where a slider's thumb is, and the value that it shows.

const NUMBER = /-?\d+(?:[, ]\d{3}(?!\d))*(?:\.\d+)?/g;

Object.assign(actions, {
  async gripOf(node) {
    const thumb = thumbOf(node), point = await aim(thumb), track = rectOf(trackOf(thumb));
    const [left] = inTopFrame(node.ownerDocument, track.left, 0);
    return point && { x: point[0], y: point[1], left, right: left + track.width };
  },

  ownNumber: (node) => node.ariaValueNow ?? node.value ?? node.style.left,

  // The thumb's own number or null, and then each number around it. One of them is its value.
  async numbersOf(node) {
    await nextFrame();
    const thumb = thumbOf(node), own = node.ariaValueNow ?? node.value ?? null;
    const texts = (element) => [...blocksOf(element), ...descendants(element).filter((each) => each.matches("input:not([type=range])")).map(({ value }) => value)].join(" ; ");
    const outside = (element) => texts(element).replace(blocksOf(thumb).join(" ; "), "");
    const around = upFrom(trackOf(thumb), 3).find((element) => /\d/.test(outside(element)));
    const numbers = around ? texts(around).replace(/(?<=\d)-/g, " ").match(NUMBER) : [];
    // Some thumbs give their place along the track as their value.
    const isPlace = Math.abs(own - parseFloat(thumb.style.left)) < 0.01 && Number(own) !== Number(node.ariaValueMin) && (node.ariaValueMax ?? "100") !== "100";
    return [own === null || isPlace ? null : Number(own), ...numbers.map((number) => Number(number.replace(/[^-\d.]/g, "")))];
  },

  focusThumb: (node) => focusOfSlider(node)?.focus({ preventScroll: true }),
});
