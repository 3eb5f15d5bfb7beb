// Reads a group of links that each narrow the list as a group of radios. Only on a live page, since
// it takes the page's address.

const MAX_FACET_LABEL = 60, MAX_FACET_OPTIONS = 300;
const NO_FACET = /^(p|pg|page|paged|page_?(no|num|number)|offset|start|skip|from|lang|language|locale|hl|format|view|tab|action|id)$/i;

// The one parameter that a link sets, or null.
function parameterOf(link) {
  const url = URL.parse(link.getAttribute("href") ?? "", link.baseURI), here = new URL(link.ownerDocument.URL);
  if (!url || url.origin !== here.origin) return null;
  const paramsOf = (address) => address.search.length > 1 || !address.hash.includes("=") ? address.searchParams
    : new URLSearchParams(address.hash.replace(/^#(.*\?)?/, ""));
  const added = Array.from(paramsOf(url)).filter(([name, value]) => value && !paramsOf(here).has(name, value) && !NO_FACET.test(name));
  return { path: url.pathname, isHere: url.pathname === here.pathname, added, extends: url.pathname.startsWith(here.pathname) };
}

// A link with the count beside it, up to the element that lists such items.
function itemOf(link) {
  const isShared = (element) => element.querySelectorAll("a,button").length > 1;
  return upFrom(link, 3).find((element) => !parentOf(element) || isShared(parentOf(element)) || parentOf(element).matches("ul,ol"));
}

function isChosen(link, item, items) {
  const marks = "[aria-current]:not([aria-current=false]),[aria-pressed=true],[aria-selected=true],[aria-checked=true]";
  const looks = (each) => descendants(each).slice(0, 3).flatMap((element) => Array.from(element.classList));
  const isNamed = looks(item).some((name) => /(?<![a-z])(active|selected|current|chosen|checked|refined)(?![a-z:])/i.test(name));
  const weight = (each) => Number(styleOf(shownTexts(each)[0]?.element ?? each).fontWeight);
  return link.matches(marks) || item.matches(marks) || isNamed || weight(item) > Math.min(...items.slice(0, 20).map(weight));
}

function readFacet(list, members) {
  if (members.length < 2 || members.length > MAX_FACET_OPTIONS) return;
  for (const member of members) {
    member.texts = shownTexts(member.item).map(({ text }) => text);
    const text = member.texts.join(" ");
    member.isCounted = withoutCount(text) !== text || (member.texts.length > 1 && isCount(member.texts.at(-1)));
    member.address = actsAsButton(member.link, "a") ? null : parameterOf(member.link);
  }
  const most = (test) => members.filter(test).length >= Math.max(members.length - 2, members.length / 2, 2);
  if (!most(({ texts }) => texts.length && texts.length <= 3 && texts.join(" ").length <= MAX_FACET_LABEL)) return;
  const byName = Map.groupBy(members.flatMap(({ address }) => address?.added ?? []), ([name]) => name);
  const variety = (name) => new Set(byName.get(name).map(([, value]) => value)).size;
  const [name] = Array.from(byName.keys()).sort((a, b) => variety(b) - variety(a));
  const setsName = ({ address }) => address?.added.some(([other]) => other === name);
  const isCounted = most(({ isCounted }) => isCounted), isNarrow = rectOf(list).width < MAX_SIDE_BAR_SHARE * innerWidth;
  const areAlike = new Set(members.filter(setsName).map(({ address }) => String(address.added.filter(([other]) => other !== name)))).size === 1;
  const byParameter = most(setsName) && variety(name) >= Math.max(members.filter(setsName).length, 2) && (isCounted || (isNarrow && areAlike && most(({ address }) => address?.isHere)));
  const isScripted = most(({ link }) => link.localName === "button" || actsAsButton(link, "a"));
  if (!byParameter && !(isCounted && (isScripted || (isNarrow && most(({ address }) => address?.extends))))) return;
  const owner = { isFacet: true }, items = members.map(({ item }) => item);
  for (const member of members.filter((each) => each.texts.length && (each.isCounted || (byParameter && each.address?.isHere)))) {
    const { link, item, texts, address } = member;
    const count = texts.length > 1 && isCount(texts.at(-1)) ? ` (${texts.pop().replace(/[()[\]]/g, "").trim()})` : "";
    const label = texts.join(" ") + count, isAny = byParameter && !setsName(member) && !member.isCounted && member === members[0];
    const value = byParameter && address?.added.find(([other]) => other === name)?.[1];
    facetLinks.set(item, { node: link, type: "radio", settable: true, owner, facet: {
      name: byParameter ? name : null, label, checked: isChosen(link, item, items),
      value: isAny ? "" : value || withoutCount(label),
    } });
  }
}

function findFacets(root) {
  const lists = new Map();
  const isCandidate = (element) => !element.matches(`svg,select,header,footer,tbody,thead,[role=tablist],[role=listbox],[role=menu],[role=grid]`);
  for (const link of descendants(root, isCandidate).filter((element) => element.matches("a,button"))) {
    const item = link.type === "submit" && link.form ? null : itemOf(link), list = item && parentOf(item);
    if (list && !item.querySelector(NATIVE)) lists.set(list, [...lists.get(list) ?? [], { link, item }]);
  }
  for (const [list, members] of lists) if (isRendered(list)) readFacet(list, members);
}
