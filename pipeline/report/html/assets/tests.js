// The paired tests of one score: each method minus the chosen one.

const tests = JSON.parse(byId("tests-data").textContent);
const testedMetric = () => tests.metrics[byId("tested").selectedIndex];

function drawTest([first, second, difference, low, high, p, shared, significant], against, metric) {
  if (first === against) [first, difference, low, high] = [second, -difference, -high, -low];
  const digits = { minimumFractionDigits: metric.decimals, maximumFractionDigits: metric.decimals };
  const signed = (value) => value.toLocaleString("en", { ...digits, signDisplay: "exceptZero" });
  const verdict = (difference < 0) === metric.lowerIsBetter ? "better" : "worse";
  const ranked = tests.ranked.includes(first);
  return make("tr", { className: ranked ? "" : "unranked" },
    make("th", { scope: "row" }, make("span", {}, tests.methods[first]), ranked ? null : make("small", {}, "not ranked")),
    make("td", { className: "figure" }, signed(difference), make("small", {}, `[${signed(low)}, ${signed(high)}]`)),
    make("td", { className: significant && ranked ? verdict : "" }, significant ? verdict : "unclear"),
    make("td", { className: "figure" }, p.toFixed(4), make("small", {}, `${shared.toLocaleString("en")} clips`)));
}

function drawTests() {
  const against = tests.methods.indexOf(byId("against").value), metric = testedMetric();
  const pairs = metric.pairs.filter(([first, second]) => first === against || second === against);
  byId("differences").replaceChildren(...pairs.map((pair) => drawTest(pair, against, metric)));
}

// The methods that have this score. Until the reader picks one, it is the best.
function offerMethods() {
  const { pairs, best } = testedMetric(), tested = new Set(pairs.flatMap((pair) => pair.slice(0, 2)));
  byId("against").replaceChildren(...tests.methods.filter((_, at) => tested.has(at)).map((name) => new Option(name, name)));
  choose(byId("against"), tests.methods[best]);
  choose(byId("against"), view.against);
  drawTests();
}

byId("tested").append(...tests.metrics.map(({ heading }) => new Option(heading, heading)));
choose(byId("tested"), view.tested);
offerMethods();
byId("tested").addEventListener("change", ({ target }) => { offerMethods(); remember({ tested: target.value }); });
byId("against").addEventListener("change", ({ target }) => { drawTests(); remember({ against: target.value }); });
