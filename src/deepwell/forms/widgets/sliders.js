// Where a slider's thumb is, and the value that it shows.

const NUMBER = /-?\d+(?:[,\u00a0\u202f]\d{3})*(?:\.\d+)?/g;

Object.assign(actions, {
  async gripOf(node) {
    const thumb = thumbOf(node), point = await aim(thumb), track = rectOf(trackOf(thumb));
    const [left] = inTopFrame(node.ownerDocument, track.left, 0);
    return point && { x: point[0], y: point[1], left, right: left + track.width };
  },

  ownNumber: (node) => node.ariaValueNow ?? node.value ?? node.style.left,

  // Its own value, or else every number around it. The one that moves with the thumb is its value.
  async numbersOf(node) {
    await nextFrame();
    const own = node.ariaValueNow ?? node.value;
    if (own != null) return [Number(own)];
    const texts = (element) => [...blocksOf(element), ...descendants(element).filter((each) => each.localName === "input").map(({ value }) => value)].join(" ; ");
    const around = upFrom(trackOf(thumbOf(node)), 3).find((element) => /\d/.test(texts(element)));
    const numbers = around ? texts(around).replace(/(?<=\d)-/g, " ").match(NUMBER) : [];
    return numbers.map((number) => Number(number.replace(/[^-\d.]/g, "")));
  },
});
