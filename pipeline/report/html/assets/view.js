// What the reader has chosen is kept in the tab's history, so that Back and a reload bring it back.
// The controls have autocomplete off: the browser would refill them after the lists were drawn, and tell no one.

const view = { ...history.state };

function remember(changes) {
  history.replaceState(Object.assign(view, changes), "");
}

// A link within the page makes another entry. The page is still the same, and so is its view.
addEventListener("popstate", () => remember({}));

// A report that was rewritten since may no longer have the option.
function choose(select, value) {
  if ([...select.options].some((option) => option.value === value)) select.value = value;
}
