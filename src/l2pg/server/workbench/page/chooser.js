// A dialog that asks for a name: one of a list, or where that is allowed a new one.

import { $, button, write } from "./elements.js";

let asked;

export function choose(title, names, then, { start = "", anyName = false } = {}) {
  asked = { names, then, anyName };
  write("chooser-title", title);
  $("chooser-text").value = start;
  list();
  $("chooser").showModal();
  $("chooser-text").select();
}

function list() {
  const typed = $("chooser-text").value.trim();
  const found = asked.names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
  const names = [...new Set([...(asked.anyName && typed ? [typed] : []), ...found])];
  const take = (name) => () => ($("chooser").close(), asked.then(name));
  $("chooser-list").replaceChildren(...names.map((name) => button({ dir: "auto" }, take(name), name)));
}

$("chooser-text").addEventListener("input", list);
$("chooser-form").addEventListener("submit", (event) => {
  event.preventDefault();
  $("chooser-list").firstChild?.click();
});
$("chooser").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...$("chooser-list").children];
  (stops[Math.min(Math.max(stops.indexOf(event.target), 0) + step, stops.length - 1)] ?? $("chooser-text")).focus();
});
$("chooser").addEventListener("mousedown", (event) => event.target === $("chooser") && $("chooser").close());
