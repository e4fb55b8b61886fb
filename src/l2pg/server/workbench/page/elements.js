// Reviews and names reach the page only as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const interval = ({ low, high }) => `${Math.round(100 * low)}–${percent(high)}`;
export const figure = (count) => count.toLocaleString("en");
export const many = (count, thing) => `${figure(count)} ${thing}${count === 1 ? "" : "s"}`;

export function element(tag, { dataset, ...properties }, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}

// A screen reader would say a live region again if it were given the same text.
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// A button that is really disabled loses the focus, and its user their place.
export function enable(id, enabled) {
  $(id).setAttribute("aria-disabled", !enabled);
}

export function onClick(target, action) {
  target.addEventListener("click", (event) => {
    if (event.detail) target.blur(); // After a real click, Enter keeps its usual meaning.
    if (target.ariaDisabled !== "true") action(event);
  });
  return target;
}

// Half of a double click would land on whatever has taken the place of the first.
export const once = (action) => (event) => event.detail < 2 && action();

export const button = (properties, action, ...children) =>
  onClick(element("button", { type: "button", ...properties }, ...children), once(action));

const shown = new WeakMap();

// Rebuild an element's children only when their `facts` change, and keep the focus in its place.
export function fill(parent, facts, make) {
  const text = JSON.stringify(facts);
  if (shown.get(parent) === text) return;
  shown.set(parent, text);
  const stops = () => [...parent.querySelectorAll("button, [tabindex]")];
  const place = stops().indexOf(document.activeElement);
  parent.replaceChildren(...make(facts));
  stops()[place]?.focus({ preventScroll: true });
}
