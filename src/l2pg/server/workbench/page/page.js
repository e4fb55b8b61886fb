// What all the views share: the tabs, the keyboard, and saving.

import { $, element, enable, fill, many, onClick, write } from "./elements.js";
import { labels, doubts } from "./labels.js";
import { report } from "./report.js";
import { act, watch } from "./server.js";
import { themes } from "./themes.js";

const VIEWS = { themes, labels, doubts, report };
let open = null;
let fading;

// Someone who only labels has not asked for the themes that were found.
const keepsFound = () => open === themes || open === report;

function view(name) {
  open = VIEWS[name];
  history.replaceState(null, "", `#${name}`);
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== open.main;
  for (const other in VIEWS) $(`to-${other}`).ariaCurrent = other === name ? "page" : null;
  watch({ ...open, show: (state) => (showStatus(state), open.show(state)) });
  open.enter();
}

function showStatus({ domain, source, unsaved, stuck, saving, outcome, failed, files, notices }) {
  document.title = `${domain} · l2pg`;
  write("domain", domain);
  write("source", source);
  const waiting = [(unsaved.themes || (unsaved.found && keepsFound())) && "the themes", unsaved.labels && many(unsaved.labels, "label")].filter(Boolean);
  write("unsaved", saving ? "Saving…" : waiting.length ? `Not saved: ${waiting.join(" and ")}` : stuck ? `${many(stuck, "correction")} cannot be saved` : "Nothing to save");
  enable("save", !saving && (waiting.length > 0 || stuck > 0));
  if ($("outcome").dataset.said !== outcome) {
    $("outcome").dataset.said = outcome;
    $("outcome").className = failed ? "failed" : "";
    write("outcome", outcome);
    clearTimeout(fading);
    fading = setTimeout(() => write("outcome", ""), 5000 + 80 * outcome.length);
  }
  write("kept", `Your work goes straight to ${files.join(" and ")}. The store changes only when you save.`);
  fill($("notices"), notices, (lines) => lines.map((line) => element("li", {}, line)));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("chooser").open) return;
  if (event.key === "Enter" && event.target.closest("button, a, summary")) return;
  const action = open?.action(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || action.repeats) action();
});

for (const name in VIEWS) onClick($(`to-${name}`), () => view(name));
onClick($("save"), () => act("save", { found: keepsFound() }, () => (delete $("outcome").dataset.said)));

if (Object.hasOwn(VIEWS, location.hash.slice(1))) view(location.hash.slice(1));
else watch({ path: () => "status", pause: () => 700, show: (status) => view(status.opening) });
