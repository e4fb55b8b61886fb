// The themes view. One thing is open at a time: a theme, a name being typed, or what is in no theme.

import { choose } from "./chooser.js";
import { clauseAction, clauseLine, inUse } from "./clauses.js";
import { $, button, element, figure, fill, many, onClick, write } from "./elements.js";
import { counted, themeFacts, themeLine } from "./facts.js";
import { ask, asked, moveLight } from "./question.js";
import { act, isSending, refresh } from "./server.js";

const PAGE = 30;
const GLIMPSE = 6; // Clauses of each group.
const FILTERS = { all: "All", negative: "Complaints", positive: "Praise", weakest: "Least sure", judged: "Your answers" };
let state;
let open = { theme: "" }; // Or { typed }, or { uncoded }.
let before = ""; // The theme that was open when the typing began.
let checking = false;
let filter = "all";
let most = PAGE;
let listed; // What the lists on the page were made for.
let wrong = new Set(); // Clauses struck out of a theme that is not yet made.

const query = () => new URLSearchParams({ ...open, clauses: filter, most, search: $("search").value, ...(checking && { checking }) });
const names = () => state.themes.map(({ name }) => name);
const place = ({ key, clause }) => `${key}:${clause}`;

export const themes = {
  main: "themes-view",
  path: () => `themes?${query()}`,
  pause: () => (state?.busy && state.share === null ? 60 : state?.themes ? 700 : 200),
  enter() {},
  forget: () => ask(null, "", true),
  show,
  action({ key, target }) {
    if (!state?.themes) return;
    if (target === $("add")) return { ArrowDown: clauseAction("arrowdown"), Escape: stopTyping }[key];
    if (target === $("search")) return { ArrowDown: clauseAction("arrowdown"), Escape: () => target.blur() }[key];
    if (target === $("new-name")) return key === "Escape" ? () => renaming(false) : undefined;
    const turn = (by) => () => select({ theme: names().at((Math.max(names().indexOf(open.theme), -by) + by) % names().length) ?? "" });
    const always = { a: () => $("add").focus(), 0: () => select({ uncoded: 1 }), "]": turn(1), "[": turn(-1), "/": () => $("search").select(), z: undo, g: go };
    const typing = { enter: create, escape: stopTyping };
    const onTheme = { y: yes, n: no, s: pass, c: check, r: rename, m: merge, d: drop, arrowleft: () => moveLight(-1), arrowright: () => moveLight(1) };
    return clauseAction(key.toLowerCase()) ?? { ...always, ...(open.theme ? onTheme : open.typed ? typing : {}) }[key.toLowerCase()];
  },
};

function turnTo(next) {
  [open, most, listed, wrong] = [next, PAGE, undefined, new Set()];
  ask(null, "", true);
  renaming(false);
  $("search").value = "";
  if (!open.typed && document.activeElement !== $("add")) $("add").value = "";
}

function select(next) {
  turnTo(next);
  scrollTo({ top: 0 });
  refresh();
}

function show(next) {
  if (!("busy" in next)) return; // A save answers with the status alone.
  state = next;
  $("finding").hidden = Boolean(state.themes);
  $("theme-panel").hidden = $("work").hidden = !state.themes;
  if (!state.themes) return showFinding(state);
  const { kind, name } = state.open;
  if (kind === "theme" ? name !== open.theme : kind === "uncoded" && !open.uncoded) turnTo(kind === "theme" ? { theme: name } : { uncoded: 1 });
  showThemes();
  showHead(state.open);
  if (kind === "theme" && !asked()) ask(state.open.question, name, state.busy);
  showLists(state.open);
}

function showFinding({ activity, share, fault }) {
  write("finding-title", fault ? "The themes cannot be shown" : activity || "Reading the file");
  write("finding-note", fault || "You can label reviews meanwhile.");
  $("finding-bar").hidden = Boolean(fault);
  if (share === null) $("finding-bar").removeAttribute("value");
  else $("finding-bar").value = share;
}

function showThemes() {
  const { estimated, pays } = state;
  const largest = Math.max(1, ...state.themes.map(({ count }) => count));
  const line = (theme) =>
    themeLine(theme, { current: theme.name === open.theme, pays: theme.name === pays, most: largest, estimated }, () => select({ theme: theme.name }));
  fill($("theme-list"), [state.themes, open.theme, pays], () => state.themes.map(line));
  if (!listed) $("theme-list").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  write("uncoded-count", counted(state.uncoded, estimated));
  $("to-uncoded").ariaCurrent = Boolean(open.uncoded);
  $("go").hidden = !pays || pays === open.theme;
  write("go-name", `Next: ${pays}`);
  write("theme-notice", state.fault ? `The counts have stopped following your answers, which are still kept. ${state.fault}` : state.notice);
}

function showHead({ kind, name, about, figures }) {
  write("theme-name", kind === "uncoded" ? "Complaints in no theme" : name);
  write("theme-about", kind === "uncoded" ? aboutUncoded() : about);
  $("theme-facts").hidden = kind === "uncoded";
  $("theme-facts").inert = !figures;
  if (figures) fill($("theme-facts"), figures, () => themeFacts(figures, state));
  $("edits").hidden = $("ask").hidden = $("quote-keys").hidden = kind !== "theme";
  $("groups").hidden = kind !== "uncoded";
  $("create").hidden = kind !== "typed";
  $("clauses").hidden = kind === "uncoded";
  $("clauses").inert = !figures;
  $("undo").hidden = !state.undo;
  $("undo").title = `Undo ${state.undo}`;
}

function aboutUncoded() {
  if (!state.uncoded) return "Every unhappy review is in a theme.";
  return `${counted(state.uncoded, state.estimated)} of ${many(state.complaints, "unhappy review")}, grouped by likeness. Strike out what does not belong with X, and make a theme of the rest. T puts one in a theme.`;
}

function showLists({ kind, name, clauses, total, groups }) {
  const wanted = query().toString();
  const anew = listed !== wanted;
  listed = wanted;
  if (groups) return (anew || !inUse($("groups"))) && fill($("groups"), groups, () => groups.map(groupCard));
  if (!clauses) return;
  const filters = Object.entries(FILTERS).filter(([id]) => kind === "theme" || id !== "judged");
  const narrow = (id) => () => (([filter, most] = [id, PAGE]), refresh());
  fill($("filters"), [kind, filter], () => filters.map(([id, words]) => button({ ariaPressed: id === filter }, narrow(id), words)));
  if (!anew && inUse($("clause-list"))) return;
  const marks = kind === "theme" ? { right: judge("yes"), wrong: judge("no"), pinned: quote("pin"), barred: quote("bar") } : { wrong: strike };
  fill($("clause-list"), [kind, name, clauses], () => clauses.map((clause) => line(clause, marks)));
  write("no-clauses", clauses.length ? "" : "There are none.");
  $("more").hidden = clauses.length >= total;
  write("more", `Show more of the ${figure(total)}`);
}

const line = (clause, marks) => clauseLine({ ...clause, wrong: clause.wrong || wrong.has(place(clause)) }, marks);

// What has no `name` is in no group.
function groupCard({ name, count, clauses }) {
  const list = element("ol", { className: "clauses" }, ...clauses.slice(0, GLIMPSE).map(struck));
  const rest = button({ className: "plain", hidden: clauses.length <= GLIMPSE }, showRest, `Show ${clauses.length - GLIMPSE} more`);
  const from = (to) => change("group", { group: name, to, seen: list.children.length, wrong: clauses.map(place).filter((each) => wrong.has(each)) });
  const make = () => choose("A name for the new theme", [], from, { start: name, anyName: true });
  const join = () => choose("Add the clauses on show to which theme?", names(), from);
  const actions = [button({ hidden: !name || !names().length }, join, "Add to a theme…"), button({ hidden: !name }, make, "Make a theme…")];
  const title = element("h3", {}, element("bdi", {}, name || "Unlike the others"), " ", element("small", {}, many(count, "complaint")));

  function showRest() {
    list.append(...clauses.slice(GLIMPSE).map(struck));
    list.children[GLIMPSE].focus();
    rest.hidden = true;
  }

  return element("section", { className: "card group" }, element("div", { className: "spread" }, title, element("span", { className: "row" }, ...actions)), list, rest);
}

const struck = (clause) => line(clause, { placed: putIn, wrong: strike });

function putIn({ key, clause }, on, done) {
  const put = (theme) => send("judge", { theme, key, clause, answer: "yes" }, done);
  if (on) choose("Put this review in which theme?", names(), put);
}

const send = (path, body, then) => act(`themes/${path}?${query()}`, body, then);

function answer(word) {
  if (!asked()) return;
  const { key, clause } = asked();
  send("answer", { theme: open.theme, key, clause, answer: word }, () => ask(null, "", true));
}

const [yes, no, pass] = ["yes", "no", "skip"].map((word) => () => answer(word));

const judge = (word) => ({ key, clause }, on, done) =>
  send("judge", { theme: open.theme, key, clause, answer: on ? word : "" }, () => {
    if (asked()?.key === key) ask(null, "", true);
    done();
  });

const quote = (mark) => ({ key, clause }, on, done) => send("quote", { theme: open.theme, key, clause, mark: on ? mark : "" }, done);

function strike(clause, on, done) {
  wrong[on ? "add" : "delete"](place(clause));
  done();
}

// The server says what to open afterwards.
function change(path, body) {
  if (!isSending() && document.activeElement.closest("#adder, #groups")) document.activeElement.blur();
  send(path, body, ({ open: opened, undo: done }) => {
    turnTo(opened.kind === "theme" ? { theme: opened.name } : { uncoded: 1 });
    write("said", path === "undo" ? "Undone." : `Done: ${done}. Z takes it back.`);
  });
}

function renaming(on) {
  $("renamer").hidden = !on;
  $("theme-name").hidden = on;
  if (!on) return $("new-name").blur(); // A hidden field keeps the keys until the next frame.
  $("new-name").value = open.theme;
  $("new-name").select();
}

const rename = () => renaming(true);
const merge = () => choose(`Merge “${open.theme}” into which theme?`, names().filter((name) => name !== open.theme), (to) => change("merge", { theme: open.theme, to }));
const split = () => change("split", { theme: open.theme });
const drop = () => change("drop", { theme: open.theme });
const undo = () => state.undo && change("undo", {});
const go = () => state.pays && select({ theme: state.pays });
const create = () => open.typed && change("add", { typed: open.typed, wrong: [...wrong] });

function stopTyping() {
  $("add").blur();
  if (open.typed) select({ theme: before });
}

function check() {
  $("check").ariaPressed = checking = !checking;
  ask(null, "", true);
  refresh();
}

function more() {
  most += 2 * PAGE;
  refresh();
}

const clicks = { yes, no, pass, check, rename, merge, split, drop, undo, go, create, more, "to-uncoded": () => select({ uncoded: 1 }) };
for (const [id, action] of Object.entries(clicks)) onClick($(id), (event) => event.detail < 2 && action());

$("add").addEventListener("input", () => {
  if (filter === "judged") filter = "all";
  if (open.theme) before = open.theme;
  select($("add").value.trim() ? { typed: $("add").value } : { theme: before });
  if (open.typed) showHead({ kind: "typed", name: open.typed.split(":")[0], about: "Looking for its matches…" });
});
$("search").addEventListener("input", refresh);
$("adder").addEventListener("submit", (event) => (event.preventDefault(), create()));
$("new-name").addEventListener("blur", () => renaming(false));
$("renamer").addEventListener("submit", (event) => {
  event.preventDefault();
  change("rename", { theme: open.theme, to: $("new-name").value });
});
