// Choosing a class: by its key, or by typing a few letters of it.

import { $, button, element, fill, once, percent, write } from "./elements.js";
import { isSending } from "./server.js";

let offered = { classes: [], own: false, guesses: [], choose() {} };
let options = [];
let active = -1;

const plain = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ").trim();
const searching = () => offered.classes.some(({ key }) => !key);

// What a key means to the classes, if anything. The box has had its say already.
export function classAction({ key, target }) {
  const { classes, own, guesses, choose } = offered;
  if (key === "Enter" && target === $("find") && active >= 0) return;
  if (key === "Enter") return guesses[0] && (() => choose(guesses[0].label));
  const keyed = classes.find((each) => each.key === key);
  // With "10" or "plan 42" among the classes, a digit may be the start of a name.
  const begins = ({ name }) => plain(name).split(" ").some((word) => word.startsWith(key));
  if (keyed && !classes.some((each) => !each.key && begins(each))) return () => choose(keyed.name);
  if (own && /^\S$/u.test(key)) $("find").focus(); // The letter then lands there.
}

export function offer(classes, own, review, choose) {
  offered = { classes, own, guesses: review.guesses, choose };
  const marked = review.label || review.guesses[0]?.label;
  const keyed = classes.filter(({ key }) => key).map(({ name, key }) => ({ name, key, marked: name === marked }));
  fill($("keys"), keyed.sort((a, b) => a.key - b.key), (each) => each.map(keyButton));
  $("keys").className = searching() ? "many" : "";
  $("finder").hidden = !own;
  write("find-label", classes.length ? "Or type a few letters, to find a class or to add one" : "Name this review's class, and press Enter");
  if ((searching() || !classes.length) && document.activeElement === document.body) $("find").focus({ preventScroll: true });
  list();
}

function keyButton({ name, key, marked }) {
  const properties = { className: marked ? "marked" : "", ariaKeyShortcuts: key, dataset: { tone: name } };
  return button(properties, () => offered.choose(name), element("kbd", { ariaHidden: "true" }, key), name);
}

function list() {
  const typed = $("find").value.trim();
  const words = plain(typed).split(" ");
  const chances = new Map(offered.guesses.map(({ label, chance }) => [label, chance]));
  const all = offered.classes.map(({ name }) => name);
  const names = typed || searching() ? [...new Set([...chances.keys(), ...all])] : [];
  const exact = names.filter((name) => plain(name) === plain(typed));
  const keyed = offered.classes.filter(({ key }) => key === typed).map(({ name }) => name);
  const found = new Set([...exact, ...keyed, ...names.filter((name) => words.every((word) => plain(name).includes(word)))]);
  options = [...found].map((name) => [name, chances.has(name) ? percent(chances.get(name)) : ""]);
  const number = /^\d+$/.test(typed); // That is more often a key that missed than a name.
  if (typed && !exact.length) options.push([typed, number ? "new class: choose it with ↓" : "new class"]);
  $("options").replaceChildren(
    ...options.map(([name, note], place) =>
      element(
        "li",
        { id: `option-${place}`, role: "option", onclick: once(() => take(name)) },
        element("span", {}, name),
        element("small", {}, note),
      ),
    ),
  );
  $("options").hidden = !options.length;
  $("options").scrollTop = 0;
  $("find").ariaExpanded = options.length > 0;
  activate((typed ? found.size || !number : options.length && chances.size) ? 0 : -1);
}

function activate(place) {
  active = place;
  [...$("options").children].forEach((option, other) => (option.ariaSelected = other === place));
  $("find").setAttribute("aria-activedescendant", place < 0 ? "" : `option-${place}`);
}

// The box is emptied now, since letters for the next review may come before the server's answer.
function take(name) {
  if (isSending()) return;
  $("find").value = "";
  list();
  offered.choose(name);
}

$("find").addEventListener("input", list);
$("find").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    $("find").value = "";
    list();
  }
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  if (!step || !options.length) return;
  event.preventDefault();
  activate(Math.min(Math.max(active + step, 0), options.length - 1));
  $("options").children[active].scrollIntoView({ block: "nearest" });
});
$("finder").addEventListener("submit", (event) => {
  event.preventDefault();
  if (active >= 0) take(options[active][0]);
});
