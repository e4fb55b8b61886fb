// The running score, the learning curve, and whether to go on.

import { $, interval, many, percent, write } from "./elements.js";

const ADVICE = {
  "too early": ["Keep going", "A score appears once a few random reviews have labels."],
  "go on": ["Keep going", "More labels may still help. It takes about 170 to tell, or more with many classes. You can save at any time."],
  paying: ["Labels are still paying", "The latest ones have raised the score."],
  enough: ["You can stop", "More labels have stopped paying. Take the second look, and save the domain."],
  "none needed": ["You can stop: no labels were needed", "The model does as well without these labels as with them."],
};
const UNTOLD =
  "The store keeps no rows, so those cannot be told apart from these. If they came from this file, the score is too high. It stays out of the store.";

export function showProgress({ advice, curve, scored, adding, foreign, activity, fault }) {
  const [title, text] = fault ? ["No model is learning", `Your labels are still kept. ${fault}`] : ADVICE[advice];
  $("advice").dataset.advice = advice;
  write("advice-title", title);
  write("advice-text", text);
  write("activity", activity ? `${activity}…` : "\u00a0");
  write("foreign", foreign ? `The domain has learned ${many(foreign, "row")} elsewhere. ${UNTOLD}` : "");
  $("score").hidden = !curve.length;
  if (!curve.length) return;
  const start = curve[0].labels === 0 ? curve[0] : null;
  $("start-score").hidden = !start;
  write("start-name", adding ? "Before these labels" : "With no labels");
  for (const [id, point] of Object.entries({ now: curve.at(-1), start })) {
    write(id, point ? percent(point.accuracy) : "");
    write(`${id}-range`, point ? interval(point) : "");
  }
  write("basis", `On ${many(scored, "random review")} that this model has not learned from, with 95% intervals.`);
  drawCurve(curve, start);
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function drawCurve(curve, start) {
  const [left, right, top, bottom] = [38, 310, 8, 126];
  const most = Math.max(50, curve.at(-1).labels);
  const floor = Math.floor(5 * Math.min(...curve.map(({ low }) => low), 0.8)) / 5;
  const x = (labels) => left + ((right - left) * labels) / most;
  const y = (share) => bottom - ((bottom - top) * (share - floor)) / (1 - floor);
  const path = (field, points) => points.map((point) => `${x(point.labels)},${y(point[field])}`).join(" ");
  const level = (share, name) => shape("line", { class: name, x1: left, x2: right, y1: y(share), y2: y(share) });
  $("curve").replaceChildren(
    ...[floor, (floor + 1) / 2, 1].flatMap((share) => [
      level(share, "grid"),
      shape("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    shape("text", { x: left, y: bottom + 17, "text-anchor": "middle" }, "0"),
    shape("text", { x: right, y: bottom + 17, "text-anchor": "end" }, `${most} labels`),
    shape("polygon", { class: "band", points: `${path("high", curve)} ${path("low", curve.toReversed())}` }),
    ...(start ? [level(start.accuracy, "start")] : []),
    shape("polyline", { class: "line", points: path("accuracy", curve) }),
    ...curve.map(({ labels, accuracy }) => shape("circle", { cx: x(labels), cy: y(accuracy), r: 3 })),
  );
  const said = curve.map(({ labels, accuracy }) => `${percent(accuracy)} at ${labels}`);
  $("curve").setAttribute("aria-label", `The learning curve. Accuracy by number of labels: ${said.join(", ")}.`);
}
