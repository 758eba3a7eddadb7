// The gallery. Only the clips on show are in the document, so it stays quick with thousands.

const { methods, clips } = JSON.parse(byId("gallery-data").textContent);
const PAGE = 12, COMPONENTS = ["object", "motion", "property", "context"];
const saidOf = (clip) => clip.groups.flatMap((group) => group.said);
let matching = clips;

function drawCaption([method, text, cider, ted, tree, components], form) {
  const words = !components ? [text] : text.split(" ").flatMap((word, at) =>
    [make("span", { className: `component${components[at]}`, title: COMPONENTS[components[at]] }, word), " "]);
  const scores = [cider != null && `CIDEr ${cider.toFixed(0)}`, ted != null && `TED ${ted}`].filter(Boolean).join(" · ");
  const parts = [make("b", {}, methods[method]), make("span", { className: "words" }, ...words), make("small", {}, scores)];
  if (!tree || !form) return make("div", { className: "said" }, ...parts);
  const details = make("details", {}, make("summary", { className: "said" }, ...parts));
  details.addEventListener("toggle", () => details.append(drawPair(form, tree)), { once: true });
  return details;
}

function drawClip(clip) {
  const [first, ...others] = clip.references;
  const about = make("div", {},
    make("h3", {}, clip.id),
    clip.image && make("img", { src: clip.image, alt: `Frames of ${clip.id}`, className: "strip" }),
    make("p", { className: "reference" }, first),
    others.length ? make("details", {}, make("summary", {}, `${others.length} more references`),
      make("ul", {}, ...others.map((text) => make("li", { className: "reference" }, text)))) : null);
  const groups = clip.groups.map((group) => make("div", { className: "group" },
    make("h4", {}, group.exemplar == null ? "With no exemplar" : `Like “${group.exemplar}”`),
    ...group.said.map((said) => drawCaption(said, group.tree))));
  return make("article", {}, about, make("div", {}, ...groups));
}

function showMore() {
  const list = byId("clips");
  list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE).map(drawClip));
  byId("more").hidden = list.childElementCount >= matching.length;
}

function meanCider(clip, method) {
  const scores = saidOf(clip).filter((said) => said[0] === method).map((said) => said[2]);
  return scores.reduce((sum, score) => sum + score, 0) / (scores.length || 1);
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  matching = clips.filter((clip) => words.every((word) => {
    clip.text ??= [clip.id, ...clip.references, ...clip.groups.map((group) => group.exemplar),
      ...saidOf(clip).map((said) => said[1])].join("\n").toLowerCase();
    return clip.text.includes(word);
  }));
  if (byId("order").value) {
    const [method, sign] = JSON.parse(byId("order").value);
    const scores = new Map(matching.map((clip) => [clip, sign * meanCider(clip, method)]));
    matching.sort((one, other) => scores.get(one) - scores.get(other));
  }
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${clips.length.toLocaleString("en")} clips`;
  byId("clips").replaceChildren();
  showMore();
}

byId("order").hidden = !clips.some((clip) => clip.references.length);
methods.forEach((name, method) => byId("order").append(
  make("option", { value: `[${method},-1]` }, `Best CIDEr first: ${name}`),
  make("option", { value: `[${method},1]` }, `Worst CIDEr first: ${name}`)));
byId("components").hidden = !clips.some((clip) => saidOf(clip).some((said) => said[5]));
byId("search").addEventListener("input", refresh);
byId("order").addEventListener("change", refresh);
byId("more").addEventListener("click", showMore);
refresh();
