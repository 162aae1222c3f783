// Whatever the user or the server wrote reaches the page as text nodes only, so markup in it stays text.

const MODIFIERS = {
  ADJ: "adjectival", ADV: "adverbial", CAU: "cause", COM: "companion", DIR: "direction", DIS: "discourse marker",
  EXT: "extent", GOL: "goal", LOC: "place", LVB: "light verb", MNR: "manner", MOD: "modal", NEG: "negation",
  PNC: "purpose", PRD: "secondary predicate", PRP: "purpose", PRR: "light verb's noun", REC: "reciprocal",
  TMP: "time",
};
const CONTEXT = 3; // words that are shown before the first phrase and after the last
const $ = (id) => document.getElementById(id);
let latest = new AbortController();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, isError = false) {
  $("status").textContent = message;
  $("status").classList.toggle("error", isError);
}

function countOf(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function colourOf(label) {
  const number = label.match(/\d/)?.[0];
  return number ? ["first", "second"][number] ?? "later" : "modifier";
}

function drawRole({ label, description, probability }) {
  const title = probability === null ? "" : `Probability ${probability.toFixed(2)}`;
  const meaning = description ?? MODIFIERS[label.match(/M-([A-Z]{3})$/)?.[1]];
  return element("span", { className: "role", title, dir: "ltr" }, element("b", {}, label), meaning ? ` ${meaning}` : "");
}

function shortened(text, isBefore) {
  const words = text.match(/\s*\S+\s*/g) ?? [];
  if (words.length <= CONTEXT + 1) return text;
  return isBefore ? `… ${words.slice(-CONTEXT).join("")}` : `${words.slice(0, CONTEXT).join("").trimEnd()}\u00a0…`;
}

// The sentence is cut wherever a phrase starts or ends. Phrases can overlap, so a piece can have several roles.
function drawProposition(predicate, sentence) {
  const characters = [...sentence.text]; // offsets count code points
  const predicatePhrase = { ...predicate, label: predicate.sense ?? "predicate" };
  const phrases = [predicatePhrase, ...predicate.arguments];
  const cuts = [...new Set([sentence, ...phrases].flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => {
    const text = characters.slice(cuts[at] - sentence.start, end - sentence.start).join("");
    const roles = phrases.filter((each) => each.start < end && end <= each.end);
    if (!roles.length && (at === 0 || end === sentence.end)) return shortened(text, at === 0);
    if (!roles.length || !text.trim()) return text;
    const colour = roles[0] === predicatePhrase ? "predicate" : colourOf(roles[0].label);
    return element("span", { className: `phrase ${colour}` }, text, ...roles.map(drawRole));
  });
  return element("p", { className: "proposition" }, ...pieces);
}

function drawSentence(sentence) {
  const rows = sentence.predicates.map((each) => drawProposition(each, sentence));
  const note = element("p", { className: "note" }, sentence.error ? `Not labelled: ${sentence.error}` : "No predicate.");
  return element("section", { dir: "auto" }, element("h2", {}, sentence.text), ...(rows.length ? rows : [note]));
}

function show(form, field) {
  for (const each of document.forms) each.hidden = each.id !== form;
  $(field).focus();
}

// Returns the reply, or nothing if the call failed or a later call has replaced it.
async function call(path, body) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const token = $("token").value.trim();
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(path, { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal });
    const reply = await response.json();
    if (response.ok) return reply;
    if (response.status === 401) {
      show("sign-in", "token");
      say(token && "That token is wrong.", Boolean(token));
    } else {
      say(reply.detail, true);
    }
  } catch {
    if (!signal.aborted) say("The server did not answer. Check that it is still running.", true);
  }
}

async function start() {
  const reply = await call("v1/models");
  if (!reply) return;
  $("model").replaceChildren(...reply.models.map(({ model }) => new Option(model, model)));
  say("");
  show("ask", "text");
}

async function label() {
  $("text").value ||= $("text").placeholder;
  $("sentences").replaceChildren();
  say("Labelling…");
  const request = { texts: [$("text").value], model: $("model").value, verbs_only: $("verbs-only").checked };
  const reply = await call("v1/label", request);
  if (!reply) return;
  const { sentences } = reply.results[0];
  const predicates = sentences.flatMap((each) => each.predicates);
  $("sentences").replaceChildren(...sentences.map(drawSentence));
  say(`${countOf(predicates.length, "predicate")} in ${countOf(sentences.length, "sentence")}.`);
}

for (const [form, action] of [["sign-in", start], ["ask", label]]) {
  $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
for (const option of ["model", "verbs-only"]) $(option).addEventListener("change", () => $("text").value && label());
$("text").addEventListener("keydown", (event) => {
  // While a Chinese or Japanese input method is composing, Enter confirms the word.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  label();
});
start();
