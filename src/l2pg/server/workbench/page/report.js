// The client's report, as it stands with all the work so far.

import { $ } from "./elements.js";

let version;

function load() {
  const query = new URLSearchParams([...new FormData($("report-options"))].filter(([, value]) => value));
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
    if (status.saving || status.version === version) return;
    version = status.version;
    load();
  },
};

$("report-options").addEventListener("change", load);
$("report-options").addEventListener("submit", (event) => event.preventDefault());
