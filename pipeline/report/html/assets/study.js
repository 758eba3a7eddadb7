// One sample at a time. Grades are keyed by sample, letter and aspect, and the page never knows a caption's method.

const { id, version, rubric, aspects, scale, films, samples } = JSON.parse(byId("study-data").textContent);
const STORE = `mimicap study ${id}`;
// Longer than the gap between the two taps of a double tap.
const SETTLING_MS = 500;
let rater = "";
let at = 0;
// For a new rater, who may choose it before writing a name.
let chosenSource = "person";
let hasUnsavedGrades = false;
let settling;

// Storage. Each grade of each rater is an entry of its own, read when it is needed and written when it changes,
// so that a tab has no old copy to write over another tab's grades.

// What the browser refused to store. It lasts until the page closes.
const unstored = new Map();

function load(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

// A tab keeps its rater through a reload, but a new tab or a new visit asks who is there.
function raterOfTab() {
  try {
    return sessionStorage.getItem(STORE) ?? "";
  } catch {
    return "";
  }
}

function keepRaterOfTab() {
  try {
    sessionStorage.setItem(STORE, rater);
  } catch { /* a reload will ask for the name again */ }
}

const keyOf = (name, entry) => `${STORE} ${JSON.stringify([name.toLowerCase(), entry])}`;
const gradeName = (sample, letter, aspect) => `${sample} ${letter} ${aspect}`;
const gradeOf = (sample, letter, aspect) => load(keyOf(rater, gradeName(sample, letter, aspect)));
const knownRaters = () => load(`${STORE} raters`) ?? [];
const isKnown = (name) => knownRaters().some((known) => known.toLowerCase() === name.toLowerCase());

function addRater(name) {
  if (!isKnown(name)) store(`${STORE} raters`, [...knownRaters(), name]);
}

// A page of format version 1 kept one rater's grades in a single entry.
function adoptVersion1() {
  const old = load(STORE);
  const name = old?.rater || "unnamed";
  if (!old || !Object.keys(old.grades).length || isKnown(name)) return;
  for (const [grade, value] of Object.entries(old.grades)) store(keyOf(name, grade), value);
  store(keyOf(name, "at"), old.at);
  addRater(name);
}

// Grades.

const lettersOf = (sample) => Object.keys(samples[sample].captions);

function contradiction(sample, letter) {
  for (const { name, needs } of aspects) {
    const failed = needs.filter((need) => gradeOf(sample, letter, need) === 0);
    if (failed.length && gradeOf(sample, letter, name)) {
      return `A caption that is not ${failed.join(" or ")} cannot be ${name}. Change one of these answers.`;
    }
  }
  return "";
}

const isGraded = (sample) => lettersOf(sample).every((letter) =>
  aspects.every(({ name }) => gradeOf(sample, letter, name) !== null) && !contradiction(sample, letter));
const sampleNumbers = [...samples.keys()];

function setGrade(name, value) {
  store(keyOf(rater, name), value);
  store(keyOf(rater, "source"), byId("source").value);
  addRater(rater);
  hasUnsavedGrades = true;
  refresh();
}

function allGrades() {
  const names = sampleNumbers.flatMap((sample) =>
    lettersOf(sample).flatMap((letter) => aspects.map(({ name }) => gradeName(sample, letter, name))));
  return Object.fromEntries(names.map((name) => [name, load(keyOf(rater, name))]).filter(([, value]) => value !== null));
}

function save() {
  if (!rater) {
    byId("rater").setCustomValidity("Write a name or a code first.");
    byId("rater").reportValidity();
    return;
  }
  const wrong = sampleNumbers.find((sample) => lettersOf(sample).some((letter) => contradiction(sample, letter)));
  if (wrong !== undefined) {
    go(wrong);
    const warning = byId("sample").querySelector(".warning:not([hidden])");
    warning.append(" Then save again.");
    warning.scrollIntoView({ block: "center" });
    return;
  }
  const saved = { version, study: id, rubric, source: byId("source").value, rater, grades: allGrades() };
  const file = new Blob([JSON.stringify(saved, null, 1)]);
  make("a", { href: URL.createObjectURL(file), download: `grades-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}.json` }).click();
  hasUnsavedGrades = false;
}

// The page.

function drawScale(letter, { name: aspect, title, question }) {
  const name = gradeName(at, letter, aspect);
  const choices = scale.map(([label, value]) =>
    make("label", {}, make("input", { type: "radio", name, value, onchange: () => setGrade(name, value) }), ` ${label}`));
  const clear = make("button", {
    ariaLabel: `Clear ${title}`,
    onclick() { choices[0].control.focus(); setGrade(name, null); },
  }, "Clear");
  return make("div", { className: "scale", role: "radiogroup", ariaLabel: title },
    make("span", { title: question }, title), ...choices, clear);
}

function drawCaption([letter, text]) {
  return make("fieldset", { name: letter },
    make("legend", {}, `${letter}. ${text || "(no words)"}`),
    ...aspects.map((aspect) => drawScale(letter, aspect)),
    make("p", { className: "warning", role: "alert" }));
}

// Earlier names are offered to a new name too, since it may be an old one spelt another way.
function drawWelcome() {
  const buttons = knownRaters().map((name) =>
    make("button", { onclick() { byId("rater").value = name; changeRater(); settle(); } }, `Go on as ${name}`));
  byId("welcome").hidden = rater !== "" && (isKnown(rater) || buttons.length === 0);
  byId("welcome").replaceChildren(rater ? "This name is new here. " : "Write your name or code to begin. ", ...buttons);
}

function show(sample) {
  at = sample;
  drawWelcome();
  const { film, exemplar, captions } = samples[at];
  const ofFilm = sampleNumbers.filter((other) => samples[other].film === film);
  const which = ofFilm.length > 1 ? `, example ${ofFilm.indexOf(at) + 1} of ${ofFilm.length}` : "";
  byId("sample").replaceChildren(
    make("h2", {}, `Clip ${film + 1} of ${films.length}${which}`),
    make("img", { src: films[film], alt: "The clip", className: "clip" }),
    make("p", {}, "Example sentence: ", make("b", {}, exemplar)),
    ...Object.entries(captions).map(drawCaption));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === samples.length - 1;
  refresh();
}

// Bring what is drawn into line with what is stored, without moving the focus.
function refresh() {
  for (const caption of byId("sample").querySelectorAll("fieldset")) {
    caption.disabled = !rater;
    for (const row of caption.querySelectorAll(".scale")) {
      const radios = [...row.querySelectorAll("input")];
      const value = load(keyOf(rater, radios[0].name));
      for (const radio of radios) radio.checked = Number(radio.value) === value;
      row.querySelector("button").disabled = value === null;
    }
    const warning = caption.querySelector(".warning");
    warning.textContent = contradiction(at, caption.name);
    warning.hidden = !warning.textContent;
  }
  const left = sampleNumbers.filter((sample) => !isGraded(sample)).length;
  byId("progress").textContent = `${samples.length - left} of ${samples.length} graded`;
  byId("remembers").hidden = unstored.size > 0;
  byId("forgets").hidden = unstored.size === 0;
  byId("reason").textContent = reasonToSave(left);
  byId("reminder").hidden = !byId("reason").textContent;
}

function reasonToSave(left) {
  if (!rater) return "";
  if (left === 0) return "Everything is graded. Save your grades, and return the file.";
  if (at === samples.length - 1) return `This is the last one, with ${left} still to grade. Save your grades, and return the file.`;
  if (unstored.size > 0) return "This browser cannot keep your grades. Save them before you leave.";
  return "";
}

// The page has moved under the finger, so the second tap of a double tap would land on something else.
function settle() {
  byId("study").classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => byId("study").classList.remove("settling"), SETTLING_MS);
}

function go(sample) {
  if (rater) store(keyOf(rater, "at"), sample);
  show(sample);
  byId("sample").scrollIntoView();
  settle();
}

function changeRater() {
  rater = byId("rater").value.trim();
  keepRaterOfTab();
  byId("rater").setCustomValidity("");
  byId("source").value = load(keyOf(rater, "source")) ?? chosenSource;
  show(load(keyOf(rater, "at")) ?? 0);
}

byId("rater").oninput = changeRater;
byId("source").onchange = ({ target }) => {
  if (rater) store(keyOf(rater, "source"), target.value);
  else chosenSource = target.value;
};
byId("previous").onclick = () => go(at - 1);
byId("next").onclick = () => go(at + 1);
byId("ungraded").onclick = () => go(sampleNumbers.find((sample) => !isGraded(sample)) ?? at);
byId("save").onclick = byId("save-now").onclick = save;
addEventListener("storage", refresh);
addEventListener("beforeunload", (event) => { if (unstored.size > 0 && hasUnsavedGrades) event.preventDefault(); });

// Find out now, and not at the first grade, whether the browser stores anything.
store(`${STORE} opened`, true);
adoptVersion1();
byId("rater").value = raterOfTab();
changeRater();
