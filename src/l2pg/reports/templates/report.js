"use strict";
const { lists, reviews } = JSON.parse(document.getElementById("lists").textContent);
const dialog = document.querySelector("dialog");
const parts = ["h2", ".tabs", "input", ".note", "ol"];
const [heading, tabs, search, note, shown] = parts.map((part) => dialog.querySelector(part));
const MOST_SHOWN = 200;
let current, pressed;

const commas = (number) => number.toLocaleString("en");
const textOf = (item) => reviews[item].slice(1).join("");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Reviews enter the page only as text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Each review once, though several lists may hold it.
function everything() {
  const keyOf = (item) => reviews[item][0].split(" · ")[0] + textOf(item).slice(0, 40);
  const items = [...new Map(reviews.map((_, item) => [keyOf(item), item])).values()];
  return { title: "Search the reviews", tabs: [{ items, total: items.length }], everything: true };
}

function describe(list, { items, total, sure }) {
  const some = commas(items.length);
  if (list.everything) return `This page holds ${some} of the reviews, and the search covers only those.`;
  if (items.length === total) return `All ${some}.`;
  if (sure === null || sure === total) return `${list.ordered ? "The clearest" : "A random"} ${some} of ${commas(total)}, without copies.`;
  if (!sure) return `The model is sure of none of these ${commas(total)}, so none is shown.`;
  const which = items.length < sure ? `A random ${some} of the ${commas(sure)}` : `The ${some}`;
  return `${which} that the model is sure of, out of ${commas(total)}. Copies are left out.`;
}

function showTab(list, tab) {
  current = [list, tab];
  list.tabs.forEach((each, i) => tabs.children[i]?.setAttribute("aria-pressed", each === tab));
  const words = folded(search.value).split(/\s+/).filter(Boolean);
  const found = tab.items.filter((item) => words.every((word) => folded(textOf(item)).includes(word)));
  note.textContent = [
    describe(list, tab),
    words.length ? `Matching: ${commas(found.length)}.` : "",
    found.length > MOST_SHOWN ? `The first ${MOST_SHOWN} are below.` : "",
  ].filter(Boolean).join(" ");
  shown.replaceChildren(
    ...found.slice(0, MOST_SHOWN).map((item) => {
      const [about, before, clause, after] = reviews[item];
      const text = element("p", before, clause && element("mark", clause), after);
      text.dir = "auto";
      return element("li", text, element("small", about));
    }),
  );
  shown.scrollTop = 0;
}

function show(list, wanted) {
  heading.textContent = list.title;
  search.value = "";
  tabs.replaceChildren(
    ...(list.tabs.length > 1 || wanted ? list.tabs : []).map((tab) => {
      const button = element("button", `${tab.name} (${commas(tab.total)})`);
      button.onclick = () => showTab(list, tab);
      return button;
    }),
  );
  dialog.showModal();
  showTab(list, list.tabs.find((tab) => tab.name === wanted) ?? list.tabs[0]);
  (list.everything ? search : shown).focus();
  history.pushState("list", ""); // So that Back closes the list, and stays on the page.
}

addEventListener("popstate", () => history.state === "list" || dialog.close());
dialog.addEventListener("close", () => !dialog.open && history.state === "list" && history.back());
search.addEventListener("input", () => showTab(...current));

// A selection that is dragged past the dialog's edge ends in a click on the dialog too.
document.addEventListener("pointerdown", ({ target }) => (pressed = target));
document.addEventListener("click", ({ target }) => {
  if ((target === dialog && pressed === dialog) || target.closest(".close")) return dialog.close();
  if (target.id === "search") return show(everything());
  const list = lists[target.closest("[data-list]")?.dataset.list];
  if (list?.tabs.length) show(list, target.closest("[data-tab]")?.dataset.tab);
});

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details.printed")) details.open = true;
});
