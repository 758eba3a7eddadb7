// The gallery. Only the clips on show are in the document, so it stays quick with thousands.

const { methods, clips } = JSON.parse(byId("gallery-data").textContent);
const PAGE = 12, COMPONENTS = ["object", "motion", "property", "context"];
// Where each is in a clip's scores, and the sign that sorts the best first.
const MEASURES = [{ name: "CIDEr", column: 1, sign: -1 }, { name: "TED", column: 2, sign: 1 }];
const saidOf = (clip) => clip.groups.flatMap((group) => group.said);
const scoreOf = (clip, method, column) => clip.scores.find((scores) => scores[0] === method)?.[column] ?? null;
// By the words of its option.
const orders = new Map();
let matching = clips, patterns = [], order;

function drawWords(text, components) {
  if (!components) return marked(text, patterns);
  return [...text.matchAll(/\S+/g)].flatMap((word, at) => [
    make("span", { className: `component${components[at]}`, title: COMPONENTS[components[at]] },
      ...marked(text, patterns, word.index, word.index + word[0].length)), " "]);
}

const figures = (cider, ted) => [cider != null && `CIDEr ${cider}`, ted != null && `TED ${ted}`].filter(Boolean).join(" · ");

function drawCaption([method, text, cider, ted, tree, components], form) {
  const parts = [make("b", {}, methods[method]), make("span", { className: "words" }, ...drawWords(text, components)),
    make("small", {}, figures(cider?.toFixed(1), ted))];
  if (!tree || !form) return make("div", { className: "said" }, ...parts);
  const details = make("details", {}, make("summary", { className: "said" }, ...parts));
  details.addEventListener("toggle", () => details.append(drawPair(form, tree)), { once: true });
  return details;
}

// Each term's first reference is in the open, since it may be the only reason that the clip is listed.
function drawReferences(references) {
  const found = patterns.map((pattern) => references.findIndex((text) => finds(pattern, text))).filter((at) => at >= 0);
  const isOpen = (at) => found.length ? found.includes(at) : at === 0;
  const draw = (tag) => (text) => make(tag, { className: "reference" }, ...marked(text, patterns));
  const others = references.filter((_, at) => !isOpen(at));
  const summary = make("summary", {}, `${others.length} more reference${others.length > 1 ? "s" : ""}`);
  return [...references.filter((_, at) => isOpen(at)).map(draw("p")),
    others.length ? make("details", {}, summary, make("ul", {}, ...others.map(draw("li")))) : null];
}

function drawMeans([method, cider, ted]) {
  if (cider == null && ted == null) return null;
  return make("small", { className: method === order?.method ? "ordering" : "" },
    make("b", {}, methods[method]), " ", figures(cider?.toFixed(1), ted?.toFixed(1)));
}

function drawClip(clip) {
  const name = make("div", {},
    make("h3", { tabIndex: -1 }, ...marked(clip.id, patterns)),
    clip.image && make("img", { src: clip.image, alt: `Frames of ${clip.id}`, className: "strip" }));
  const about = make("div", {}, ...drawReferences(clip.references), make("p", { className: "means" }, ...clip.scores.map(drawMeans)));
  const groups = clip.groups.map(({ exemplar, tree, said }) => make("div", { className: "group" },
    make("h4", {}, ...(exemplar == null ? ["With no exemplar"] : ["Like “", ...marked(exemplar, patterns), "”"])),
    ...said.map((caption) => drawCaption(caption, tree))));
  return make("article", {}, name, about, make("div", { className: "groups" }, ...groups));
}

function showUpTo(count) {
  const shown = byId("clips");
  shown.append(...matching.slice(shown.childElementCount, count).map(drawClip));
  byId("more").hidden = count >= matching.length;
  remember({ search: byId("search").value, order: byId("order").value, shown: count });
}

function list(count) {
  patterns = readSearch(byId("search").value);
  matching = clips.filter((clip) => patterns.every((pattern) => {
    clip.texts ??= [...new Set([clip.id, ...clip.references, ...clip.groups.map((group) => group.exemplar ?? ""),
      ...saidOf(clip).map((said) => said[1])])];
    return clip.texts.some((text) => finds(pattern, text));
  }));
  order = orders.get(byId("order").value);
  if (order) {
    // A clip that the method has no score for comes last either way.
    const keys = new Map(matching.map((clip) => {
      const score = scoreOf(clip, order.method, order.column);
      return [clip, score === null ? Number.MAX_VALUE : order.sign * score];
    }));
    matching.sort((one, other) => keys.get(one) - keys.get(other));
  }
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${clips.length.toLocaleString("en")} clips`;
  byId("clips").replaceChildren();
  showUpTo(count);
}

// A new list is read from its start, which may have been scrolled under the bar.
function listAnew() {
  const hidden = byId("controls").getBoundingClientRect().bottom - byId("clips").getBoundingClientRect().top;
  if (hidden > 1) scrollBy(0, -hidden);
  list(PAGE);
}

methods.forEach((label, method) => {
  const group = make("optgroup", { label });
  for (const { name, column, sign } of MEASURES) {
    if (clips.every((clip) => scoreOf(clip, method, column) === null)) continue;
    for (const [end, turn] of [["Best", 1], ["Worst", -1]]) {
      const words = `${end} ${name} first: ${label}`;
      orders.set(words, { method, column, sign: sign * turn });
      group.append(new Option(words, words));
    }
  }
  if (group.children.length) byId("order").append(group);
});
byId("order").hidden = orders.size === 0;
byId("components").hidden = !clips.some((clip) => saidOf(clip).some((said) => said[5]));
byId("search").addEventListener("input", listAnew);
byId("order").addEventListener("change", listAnew);
byId("more").addEventListener("click", () => {
  const first = byId("clips").childElementCount;
  showUpTo(first + PAGE);
  byId("clips").children[first].querySelector("h3").focus();
});
byId("search").value = view.search ?? "";
choose(byId("order"), view.order);
list(view.shown ?? PAGE);
