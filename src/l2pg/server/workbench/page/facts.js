// A theme's figures: its line in the list, and the facts under its name.

import { button, element, figure, interval, many, percent } from "./elements.js";

const TONES = { negative: "Complaints", neutral: "Neutral", positive: "Praise" };

export const counted = (count, estimated) => (estimated && count ? "≈" : "") + figure(count);

export function themeLine({ name, count, tones, precision }, { current, pays, most, estimated }, open) {
  const bars = Object.keys(TONES).filter((tone) => tones[tone]).map((tone) => {
    const bar = element("i", { dataset: { tone } });
    bar.style.width = `${(100 * tones[tone]) / most}%`;
    return bar;
  });
  const said = [
    `${name}: ${many(count, "review")}`,
    many(tones.negative, "complaint"),
    precision && `right ${percent(precision.share)} of the time`,
    pays && "answers pay most here",
  ];
  return element(
    "li",
    {},
    button(
      { className: "theme", ariaCurrent: current, ariaLabel: said.filter(Boolean).join(", ") },
      open,
      element("span", { className: "name" }, element("bdi", {}, name), ...(pays ? [element("span", { className: "pays" }, "next")] : [])),
      element("small", {}, precision ? percent(precision.share) : ""),
      element("b", {}, counted(count, estimated)),
      element("span", { className: "tones" }, ...bars),
    ),
  );
}

export function themeFacts({ count, tones, precision, answers }, { reviews, estimated }) {
  const fact = (name, value, note = "", tone = "") =>
    element("div", { dataset: tone ? { tone } : {} }, element("dt", {}, name), element("dd", {}, element("b", {}, value), " ", element("small", {}, note)));
  const facts = [
    fact("Reviews", counted(count, estimated), percent(count / Math.max(reviews, 1))),
    ...Object.entries(TONES).map(([tone, name]) => fact(name, counted(tones[tone], estimated), "", tone)),
  ];
  if (answers === undefined) return facts;
  const right = precision ? [percent(precision.share), `${interval(precision)}, from ${many(precision.checked, "random answer")}`] : ["–", "a spot check would tell"];
  return [...facts, fact("Your answers", figure(answers)), fact("Right", ...right)];
}
