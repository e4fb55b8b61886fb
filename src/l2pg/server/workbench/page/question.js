// Yes or no: one review, with the clause that matters lit.

import { $, element, enable, write } from "./elements.js";

let question = null; // Only its user changes it, so that a key never lands on a text they have not read.

export const asked = () => question;

export function ask(next, theme, busy) {
  question = next && { ...next };
  for (const id of ["yes", "no", "pass"]) enable(id, Boolean(next));
  write("ask-title", next ? `Is this about “${theme}”?` : busy ? "Looking for a review to ask about…" : "There is nothing left to ask.");
  write("ask-origin", next ? `Row ${next.row} · ${next.random ? "drawn at random, to check the theme" : "the theme is unsure of this one"}` : "");
  $("ask-move").hidden = !(next?.parts.length > 3);
  draw();
}

export function moveLight(step) {
  if (question?.parts[2 * (question.clause - question.first + step) + 1]) light(question.clause + step);
}

function light(clause) {
  question.clause = clause;
  draw();
}

// The parts take turns: what stands between two clauses, and then a clause.
function draw() {
  const part = (text, place) => {
    const clause = question.first + (place - 1) / 2;
    if (place % 2 === 0) return text;
    return element(clause === question.clause ? "mark" : "span", { onclick: () => light(clause) }, text);
  };
  const box = $("ask-text");
  box.replaceChildren(...(question?.parts ?? []).map(part));
  const mark = box.querySelector("mark");
  box.scrollTop = mark ? mark.offsetTop - Math.max(box.clientHeight - mark.offsetHeight, 0) / 2 : 0;
}
