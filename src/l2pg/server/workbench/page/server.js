// The server holds all that matters. This keeps the open view up to date, and sends each change there.

import { $, write } from "./elements.js";

const GONE = "The workbench has stopped. Your work is in its files. To carry on, run the same command again.";
let view; // Its `path()` is asked again after `pause()` ms, and its `show` gets every answer.
let sending = false;
let asking = false;
let changes = 0;
let timer;
let lasting = false; // Whether the problem shown ends only when the server answers again.

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 401) throw new Error(GONE);
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { stale: response.status === 409 });
  return answer;
}

function complain(message, lasts = false) {
  lasting = lasts;
  write("problem", message);
  $("problem").hidden = !message;
}

export const isSending = () => sending;

// One at a time. A key that is pressed meanwhile was meant for something that is no longer there.
export async function act(path, body, then = () => {}) {
  if (sending) return;
  sending = true;
  changes += 1;
  const asker = view;
  try {
    const answer = await call(path, body);
    complain("");
    if (asker === view) then(answer);
    if (asker === view) view.show(answer);
  } catch (error) {
    complain(error.message, error.message === GONE);
    if (error.stale) asker.forget?.();
  } finally {
    sending = false;
    later(view.pause());
  }
}

export function watch(next) {
  view = next;
  complain("");
  refresh();
}

// One at a time too, so that fast typing cannot pile up work. A late answer is asked for again.
export async function refresh() {
  const asked = (changes += 1);
  clearTimeout(timer);
  if (sending || asking) return;
  asking = true;
  try {
    const answer = await call(view.path());
    if (lasting) complain("");
    if (asked === changes) view.show(answer);
  } catch (error) {
    complain(error.message, true);
  }
  asking = false;
  later(asked !== changes ? 0 : lasting ? 1000 : view.pause());
}

function later(pause) {
  clearTimeout(timer);
  timer = setTimeout(refresh, pause);
}
