// The form, and the calls to the server.

import { byId, clearResults, showResults, worded } from "./results.js";

const SHARED = "What all domains share";
let asked = 0; // Counts questions, so that a late answer to an earlier one is dropped.

async function call(path, body) {
  const token = byId("token").value.trim();
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 401) {
    byId("unlock").hidden = false;
    byId("token").focus();
    throw new Error(token ? "That token is wrong." : "This server needs its token.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer;
}

const describe = (name) => call(name ? `domain?${new URLSearchParams({ name })}` : "domain");

async function loadDomains() {
  const { shared, domains } = await call("domains");
  const select = byId("domain");
  const chosen = select.value;
  const options = domains.map(({ name }) => new Option(name, name, false, name === chosen));
  if (shared) options.unshift(new Option(SHARED, ""));
  select.replaceChildren(...options);
  byId("unlock").hidden = true;
  if (options.length) await offerFields();
}

async function offerFields() {
  const name = byId("domain").value;
  const { stages, terms } = await describe(name);
  if (name !== byId("domain").value) return;
  byId("effort-field").hidden = stages.length < 2;
  byId("term-field").hidden = terms === "refused";
  byId("term").required = terms === "required";
  byId("term-hint").textContent =
    terms === "required" ? "(this domain needs one)" : "(optional: the opinion of it alone)";
}

function changeDomain() {
  asked += 1;
  byId("term").value = "";
  clearResults("Results appear here.");
  return offerFields();
}

async function predict() {
  const question = (asked += 1);
  const name = byId("domain").value;
  const texts = byId("texts").value.split("\n").filter((line) => line.trim());
  clearResults("Scoring…");
  byId("predict").disabled = true;
  try {
    const domain = await describe(name);
    const term = domain.terms === "refused" ? "" : byId("term").value.trim();
    const answer = await call("predict", {
      texts,
      domain: name || null,
      terms: term ? texts.map(() => term) : null,
      explain: true,
      any_language: byId("any-language").checked,
      effort: byId("effort").value,
    });
    const heading = (name || SHARED) + (term && `, on “${term}”`);
    if (question === asked) showResults(heading, answer, domain);
  } catch (error) {
    if (question === asked) clearResults("");
    throw error;
  } finally {
    byId("predict").disabled = false;
    loadDomains().catch(() => {}); // Domains come and go while the page is open.
  }
}

async function attempt(action, event) {
  event?.preventDefault();
  byId("problem").hidden = true;
  try {
    await action();
  } catch (error) {
    byId("problem").replaceChildren(...worded(error.message));
    byId("problem").hidden = false;
  }
}

byId("unlock").addEventListener("submit", (event) => attempt(loadDomains, event));
byId("domain").addEventListener("change", (event) => attempt(changeDomain, event));
byId("ask").addEventListener("submit", (event) => attempt(predict, event));
attempt(loadDomains);
