// A search is whole words and quoted phrases. A word that ends in * may go on.

// Only scripts with capitals are taken to set their words apart. In Chinese, say, a word may begin anywhere.
const LETTER = /[\p{Cased}\p{M}]/u, DIGIT = /\p{N}/u;
const BETWEEN_WORDS = "[^\\p{L}\\p{M}\\p{N}]+";

// A digit ends a word and a letter a number, so that 7010 finds video7010.
function edge(look, character) {
  const kind = [LETTER, DIGIT].find((kind) => kind.test(character));
  return kind ? `(${look}${kind.source})` : "";
}

function patternOf(term) {
  const words = term.match(/[\p{L}\p{M}\p{N}]+\*?/gu);
  if (!words) return [...term].map((symbol) => `\\u{${symbol.codePointAt(0).toString(16)}}`).join("");
  const body = words.map((word) => word.replace("*", "[\\p{L}\\p{M}\\p{N}]*")).join(BETWEEN_WORDS);
  return edge("?<!", [...words[0]][0]) + body + edge("?!", [...words.at(-1)].at(-1));
}

// Phones type curly quotes. A quote that is still open runs to the end.
function readSearch(search) {
  const terms = [...search.replace(/[“”„«»]/g, '"').matchAll(/"([^"]*)"?|[^\s"]+/g)];
  return terms.map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean).map((term) => new RegExp(patternOf(term), "giu"));
}

const finds = (pattern, text) => text.search(pattern) >= 0;

// The part of a text from `start` to `end`, with what the patterns find in the whole of it marked.
function marked(text, patterns, start = 0, end = text.length) {
  const hits = patterns.flatMap((pattern) => [...text.matchAll(pattern)]).sort((one, other) => one.index - other.index);
  const parts = [];
  for (const hit of hits) {
    const from = Math.max(hit.index, start), to = Math.min(hit.index + hit[0].length, end);
    if (from >= to) continue;
    parts.push(text.slice(start, from), make("mark", { className: "found" }, text.slice(from, to)));
    start = to;
  }
  return [...parts, text.slice(start, end)];
}
