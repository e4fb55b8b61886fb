// The labelling view, and its second look.

import { choose } from "./chooser.js";
import { classAction, offer } from "./choices.js";
import { $, button, element, enable, figure, fill, many, onClick, percent, write } from "./elements.js";
import { showProgress } from "./progress.js";
import { act } from "./server.js";

let state;
let review = null; // Only its user changes it, so that a key never lands on a text they have not read.

const shared = { main: "labels-view", path: () => "state", pause: () => (review ? 700 : 150), show, forget };

export const labels = {
  ...shared,
  enter() {
    [$("reviews").hidden, $("doubts").hidden] = [false, true];
  },
  action(event) {
    const { key, target } = event;
    if (!state || (target === $("find") && target.value)) return;
    const letters = state.own ? {} : { b: back, s: forward }; // With own classes, every letter is typing.
    return { arrowleft: back, arrowright: forward, ...letters }[key.toLowerCase()] ?? (review && classAction(event));
  },
};

export const doubts = {
  ...shared,
  enter() {
    [$("reviews").hidden, $("doubts").hidden] = [true, false];
    $("doubt-list").replaceChildren();
    $("doubts-title").focus();
  },
  action() {},
};

function forget() {
  review = null;
  $("doubt-list").replaceChildren();
}

function show(next) {
  if (!next.classes) return; // A save answers with the status alone.
  const renamed = state && JSON.stringify(state.classes.map(({ name }) => name)) !== JSON.stringify(next.classes.map(({ name }) => name));
  state = next;
  if (!review) present(state.review);
  else if (renamed) present(review);
  enable("back", state.labels + state.skipped > 0);
  write("tally", many(state.labels, "label") + (state.skipped ? `, ${state.skipped} skipped` : ""));
  // Among many classes, a stray one must not hide: the rarest of those in use come first.
  const rarest = (a, b) => (state.classes.length > 9 ? (a.count || Infinity) - (b.count || Infinity) || 0 : 0);
  fill($("counts"), state.classes.toSorted(rarest), (classes) => classes.map(tallied));
  write("doubt-count", state.doubts?.length ? `${state.doubts.length}` : "");
  showProgress(state);
  // An open list keeps its order, or a click could land on another review.
  if (!$("doubt-list").children.length) $("doubt-list").replaceChildren(...(state.doubts ?? []).map(doubtCard));
  write("doubts-note", doubtsNote());
}

function present(next) {
  review = next;
  $("question").hidden = !review;
  $("empty").hidden = Boolean(review);
  write("empty", state.finished ? "There are no more reviews to show." : "Reading the file…");
  write("skip-name", review?.back ? "Forward" : "Skip");
  $("remove").hidden = !review?.label;
  $("newest").hidden = !(review?.back > 1);
  enable("skip", Boolean(review));
  if (!review) return;
  const how = review.random ? "drawn at random, for the score" : "picked for the model to learn from";
  write("origin", `Row ${review.row} · ${review.back ? `${review.back} back` : how}`);
  write("text", review.text);
  $("text").scrollTop = 0;
  // The box never shrinks, so that the buttons stay under the finger.
  if ($("text").offsetHeight) $("text").style.minHeight = `${$("text").offsetHeight}px`;
  write("hint", hint(review));
  offer(state.classes, state.own, review, label);
}

function hint({ label, random, guesses: [guess] }) {
  if (label !== null) return label ? `You labelled this ${label}. Choose again to change it.` : "You skipped this one.";
  if (guess) return `The model guesses ${guess.label} (${percent(guess.chance)}). Enter agrees.`;
  return random ? "The model's guess is hidden, so that the score stays honest." : "The model has no guess yet.";
}

const move = (path, body) => act(path, body, () => (review = null));

function label(name) {
  if (review) move(`label?after=${review.key}`, { key: review.key, label: name, was: review.label });
}

function forward() {
  if (review?.label === null) label("");
  else if (review) move(`state?after=${review.key}`);
}

function back() {
  move(`state?before=${review?.back ? review.key : "end"}`);
}

function tallied({ name, count }) {
  const others = () => state.classes.map((each) => each.name).filter((other) => other !== name);
  const change = (to) => move(`class?at=${review?.key}`, { name, to });
  const rename = () => choose(`Rename “${name}”, or merge it into another class`, others(), change, { start: name, anyName: true });
  const remove = () => (!count || confirm(`Remove “${name}”? Its ${many(count, "review")} will count as skipped.`)) && change("");
  const edits = [
    button({ className: "plain", ariaLabel: `Rename ${name}` }, rename, "Rename"),
    button({ className: "plain", ariaLabel: `Remove ${name}` }, remove, "Remove"),
  ];
  return element("li", {}, element("span", { dir: "auto" }, name), element("span", { className: "edits", hidden: !state.own }, ...edits), element("b", {}, figure(count)));
}

function doubtsNote() {
  if ($("doubt-list").children.length) return "The model finds another class much likelier. It makes mistakes too, so trust your own reading.";
  if (state.fault) return "Your labels have not been checked, since no model is running.";
  return state.doubts ? "None of your labels looks wrong so far." : "Your labels have not been checked yet.";
}

function doubtCard({ key, row, text, label, likelier }) {
  const settle = (name) =>
    act("label", { key, label: name, was: label }, () => {
      const neighbour = card.nextElementSibling ?? card.previousElementSibling;
      card.remove();
      (neighbour?.querySelector("blockquote") ?? $("doubts-title")).focus();
      if (review?.key === key) review = null;
    });
  const another = () => choose(`The class of row ${row}`, state.classes.map(({ name }) => name), settle, { anyName: state.own });
  const card = element(
    "li",
    { className: "card" },
    element("p", { className: "quiet" }, `Row ${row} · you said ${label}, and the model says ${likelier}`),
    element("blockquote", { className: "review", dir: "auto", tabIndex: 0 }, text),
    element(
      "div",
      { className: "row" },
      button({}, () => settle(label), `Keep ${label}`),
      button({}, () => settle(likelier), `Change to ${likelier}`),
      button({}, another, "Another class…"),
    ),
  );
  return card;
}

const clicks = { back, skip: forward, remove: () => label(""), newest: () => move("state") };
for (const [id, action] of Object.entries(clicks)) onClick($(id), action);
