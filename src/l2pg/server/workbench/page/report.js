// The client's report, as it stands with all the work so far.

import { $, many, write } from "./elements.js";

let version;

function load() {
  const query = new URLSearchParams([...new FormData($("report-options"))].filter(([, value]) => value));
  sessionStorage.report = query;
  for (const link of $("report-options").querySelectorAll("a")) link.href = `${link.dataset.path}?${query}`;
  $("report").contentWindow.location.replace(`report?${query}`);
}

export const report = {
  main: "report-view",
  path: () => "status",
  pause: () => 700,
  enter: () => (version = undefined),
  action() {},
  show(status) {
    const { labels } = status.unsaved;
    write("report-note", labels ? `The report does not use the ${many(labels, "label")} that you have not saved.` : "");
    if (status.saving || status.version === version) return;
    version = status.version;
    load();
  },
};

for (const [name, value] of new URLSearchParams(sessionStorage.report)) {
  const field = $("report-options").elements[name];
  field[field.type === "checkbox" ? "checked" : "value"] = value;
}
$("report-options").addEventListener("change", load);
$("report-options").addEventListener("submit", (event) => event.preventDefault());
