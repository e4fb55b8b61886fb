// Lists of clauses. The arrows choose a line, and a letter presses one of its buttons.

import { button, element } from "./elements.js";

const BUTTONS = {
  right: ["Y", "Right", "This is about the theme"],
  wrong: ["X", "Wrong", "This is not about the theme"],
  placed: ["T", "To a theme…", "Put this review in a theme"],
  pinned: ["P", "Pin", "Always quote this in the report"],
  barred: ["B", "Bar", "Never quote this in the report"],
};

// `marks` has a function for each button that is wanted: (clause, on, done).
export function clauseLine(clause, marks) {
  const { before, text, after, tone, row } = clause;
  const words = element("p", { dir: "auto" }, element("span", { className: "unseen" }, `${tone}: `), before, element("q", {}, text), after);
  const buttons = Object.entries(marks).map(([mark, send]) => {
    const [key, name, title] = BUTTONS[mark];
    const press = () => send(clause, !clause[mark], () => changed(mark));
    return button({ title, tabIndex: -1, ariaKeyShortcuts: key, dataset: { mark, key } }, press, name);
  });
  const line = element("li", { tabIndex: -1, title: `Row ${row}`, dataset: { tone } }, words, element("span", { className: "row" }, ...buttons));

  function changed(mark) {
    const on = !clause[mark];
    const judging = mark === "right" || mark === "wrong";
    Object.assign(clause, judging ? { right: false, wrong: false } : { pinned: false, barred: false }, { [mark]: on });
    paint();
    if (judging && on && line === document.activeElement) step(1);
  }

  function paint() {
    line.className = clause.wrong || clause.placed ? "wrong" : "";
    for (const each of buttons) each.ariaPressed = Boolean(clause[each.dataset.mark]);
  }

  paint();
  return line;
}

const lines = () => [...document.querySelectorAll(".clauses li")].filter((line) => line.offsetParent);
const chosen = () => document.activeElement.closest(".clauses li");

function step(by) {
  const all = lines();
  const place = all.indexOf(chosen()) + by;
  if (place < 0) chosen()?.blur();
  else all[place]?.focus();
}

export function clauseAction(key) {
  const by = { arrowdown: 1, j: 1, arrowup: -1, k: -1 }[key];
  if (by) return Object.assign(() => step(by), { repeats: true });
  if (key === "escape" && chosen()) return () => (chosen().blur(), scrollTo({ top: 0 }));
  // In a list, the question may be out of sight. So its keys go to the chosen line, or nowhere.
  const asking = ["y", "n", "s"].includes(key);
  const line = chosen() ?? (asking ? null : document.querySelector(".clauses li:hover"));
  const pressed = line?.querySelector(`[data-key="${CSS.escape(key === "n" ? "X" : key.toUpperCase())}"]`);
  return line && (pressed || asking) ? () => pressed?.click() : undefined;
}

// A list that its user is working in keeps its order, or a key could land on another clause.
export const inUse = (list) => Boolean(list.querySelector("li:hover, li:focus-within"));
