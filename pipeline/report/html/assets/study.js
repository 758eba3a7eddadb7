// One sample at a time. Grades are keyed by sample, letter and aspect, and the page never knows a caption's method.

const { id, version, aspects, scale, samples } = JSON.parse(byId("study-data").textContent);
const STORE = `mimicap study ${id}`;
let state = { rater: "", at: 0, grades: {} };
try {
  state = JSON.parse(localStorage.getItem(STORE)) ?? state;
} catch { /* storage is switched off, so grades last until the page closes */ }

const keyOf = (sample, letter, aspect) => `${sample} ${letter} ${aspect}`;
const isGraded = ({ captions }, sample) =>
  Object.keys(captions).every((letter) => aspects.every((aspect) => keyOf(sample, letter, aspect) in state.grades));

function remember() {
  byId("progress").textContent = `${samples.filter(isGraded).length} of ${samples.length} graded`;
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch { /* as above */ }
}

function drawScale(letter, aspect) {
  const name = keyOf(state.at, letter, aspect);
  const choices = scale.map((value) => make("label", {}, make("input", {
    type: "radio", name, value, checked: state.grades[name] === value,
    onchange() { state.grades[name] = value; remember(); },
  }), ` ${value}`));
  const title = aspect[0].toUpperCase() + aspect.slice(1);
  return make("div", { className: "scale", role: "radiogroup", ariaLabel: title }, make("span", {}, title), ...choices);
}

function show(at) {
  const { image, exemplar, captions } = samples[state.at = at];
  byId("sample").replaceChildren(
    make("h2", {}, `Clip ${at + 1} of ${samples.length}`),
    make("img", { src: image, alt: "The clip", className: "clip" }),
    make("p", {}, "Example sentence: ", make("b", {}, exemplar)),
    ...Object.entries(captions).map(([letter, text]) =>
      make("fieldset", {}, make("legend", {}, `${letter}. ${text}`), ...aspects.map((aspect) => drawScale(letter, aspect)))));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === samples.length - 1;
  remember();
}

function go(at) {
  show(at);
  byId("sample").scrollIntoView();
}

byId("rater").value = state.rater;
byId("rater").oninput = ({ target }) => { state.rater = target.value.trim(); target.setCustomValidity(""); remember(); };
byId("previous").onclick = () => go(state.at - 1);
byId("next").onclick = () => go(state.at + 1);
byId("ungraded").onclick = () => go(Math.max(samples.findIndex((sample, at) => !isGraded(sample, at)), 0));
byId("save").onclick = () => {
  if (!state.rater) {
    byId("rater").setCustomValidity("Write a name or a code first.");
    byId("rater").reportValidity();
    return;
  }
  const file = new Blob([JSON.stringify({ version, study: id, rater: state.rater, grades: state.grades }, null, 1)]);
  make("a", { href: URL.createObjectURL(file), download: `grades-${state.rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.json` }).click();
};
show(state.at);
