// Draws an answer. Reviews and names reach the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const MOST_CLASSES = 11; // A scale of 0 to 10 is shown whole. Of more, only the likeliest are.
const MOST_SUBJECTS = 6;
const LONG_NAME = 10;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Lets a line break after each underscore of a long name.
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [element("wbr"), part]);

function toned(made, tone) {
  made.dataset.tone = tone;
  return made;
}

export function clearResults(status) {
  for (const id of ["tally", "notices", "results"]) byId(id).replaceChildren();
  byId("answerer").hidden = true;
  byId("status").textContent = status;
}

export function showResults(heading, { results, mentions = [], notices = [] }, domain) {
  const classes = classesOf(domain);
  const answered = results
    .map((result, place) => ({ result, themes: mentions[place] ?? {} }))
    .filter(({ result }) => result.prediction || result.note);
  clearResults(answered.length ? "" : "There is no text.");
  byId("answerer").textContent = heading;
  byId("answerer").hidden = false;
  byId("tally").append(...tally(results, classes));
  byId("notices").append(...notices.map((notice) => element("li", ...worded(notice))));
  byId("results").append(...answered.map(({ result, themes }) => card(result, themes, classes)));
  byId("results").classList.toggle("long-names", classes.some(({ name }) => name.length > LONG_NAME));
}

// The server words its messages for programs, and this page has a control in place of each field.
export function worded(message) {
  return message
    .replace('give "any_language": true', "tick “Allow any language”")
    .replace('No "domain"', "No domain")
    .split("`")
    .map((piece, place) => (place % 2 ? element("code", piece) : piece));
}

// Among classes that have tones, one without lies between them. If none has, they are subjects.
function classesOf({ classes, rated }) {
  const plain = rated || classes.some(({ tone }) => tone) ? "neither" : "subject";
  return classes.map(({ name, tone }) => ({
    name,
    title: rated && !Number.isNaN(Number(name)) ? `Rated ${name}` : name,
    tone: tone ?? plain,
  }));
}

// The domain may have been replaced since it was described.
const classOf = (classes, name) =>
  classes.find((each) => each.name === name) ?? { name, title: name, tone: "neither" };

function tally(results, classes) {
  const notes = new Set(results.map(({ note }) => note).filter(Boolean));
  const count = (field, name) => results.filter((result) => result[field] === name).length;
  const counts = classes.map((each) => ({ ...each, reviews: count("prediction", each.name) }));
  if (classes[0].tone === "subject") counts.sort((a, b) => b.reviews - a.reviews);
  for (const note of notes) counts.push({ title: note, tone: "neither", reviews: count("note", note) });
  return counts
    .filter(({ reviews }) => reviews)
    .map(({ title, tone, reviews }) => {
      const amount = `: ${reviews} ${reviews === 1 ? "review" : "reviews"}`;
      return toned(element("li", element("b", ...breakable(title)), amount), tone);
    });
}

function card(result, themes, classes) {
  const item = copyOf("result");
  const label = item.querySelector(".label");
  item.querySelector(".text").append(...highlighted(result));
  if (result.note) {
    item.classList.add("unread");
    label.textContent = `No prediction: ${result.note}`;
    return toned(item, "neither");
  }
  const { title, tone } = classOf(classes, result.prediction);
  label.append(...breakable(title));
  if (typeof result.expected_rating === "number") {
    label.append(` (expected: ${result.expected_rating.toFixed(1)})`);
  }
  let chances = classes.map((each) => ({ ...each, share: result[`p_${each.name}`] ?? 0 }));
  if (chances.length > (tone === "subject" ? MOST_SUBJECTS : MOST_CLASSES)) {
    chances = chances.sort((a, b) => b.share - a.share).slice(0, 3);
  }
  item.querySelector(".chances").append(...chances.map(chance));
  const said = Object.entries(themes).sort(([, a], [, b]) => a.start - b.start);
  item.querySelector(".mentions").append(...said.map((each) => mention(...each, classes)));
  return toned(item, tone);
}

function highlighted({ text, phrases }) {
  const points = Array.from(text); // Offsets count code points; a string's own index does not.
  const pieces = [];
  let done = 0;
  for (const phrase of [...phrases].sort((a, b) => a.start - b.start)) {
    pieces.push(points.slice(done, phrase.start).join(""), element("mark", phrase.text));
    done = phrase.end;
  }
  return [...pieces, points.slice(done).join("")];
}

function chance({ name, tone, share }) {
  const row = copyOf("chance");
  row.querySelector(".name").append(...breakable(name));
  row.querySelector("i").style.width = `${100 * share}%`;
  row.querySelector(".share").textContent = `${(100 * share).toFixed(1)}%`;
  return toned(row, tone);
}

function mention(theme, { label, text }, classes) {
  const { title, tone } = classOf(classes, label);
  return toned(element("li", element("b", theme), `, ${title}: `, element("q", text)), tone);
}
