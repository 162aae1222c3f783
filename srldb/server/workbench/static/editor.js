// The editor's page: loading sentences and proposals, saving drafts, conflicts, keys and the mouse.

import { Editing } from "./editing.js";
import { $, draw, drawConflict, element, key } from "./editor-view.js";
import { Outbox } from "./outbox.js";
import { signature } from "./propositions.js";

const { store, corpus, name } = $("editor").dataset;
const readOnly = "readOnly" in $("editor").dataset;
const saveUrl = `${corpus}/drafts/save`;
const outbox = new Outbox(store, $("saving"), saved);
const settings = $("settings").elements;
const histories = new Map(); // what can be undone in each sentence that was open, by uid

let editing; // the open sentence
let base; // the stored state that its edits rest on
let held; // the ids of the drafts that its edits continue, which the next save replaces
let versions = null; // those to choose from, while there is a conflict
let loading = 0; // counts requests, so that a late answer is dropped
let isLoading = true;

const forward = () => ($("words").dir === "rtl" ? -1 : 1);
// A command with a `group` has a button there. Those without `run` only describe keys that are handled elsewhere.
const COMMANDS = [
  { keys: ["↑", "↓"], help: "Previous or next predicate", run: (at) => editing.moveByPredicate(at ? 1 : -1) },
  { keys: ["←", "→"], help: "Previous or next word. The phrase around it is selected.", run: (at, event) => move((at ? 1 : -1) * forward(), event) },
  { keys: [",", "."], help: "Previous or next phrase. Ctrl or Alt with an arrow does the same.", run: (at) => editing.moveByPhrase(at ? 1 : -1) },
  { keys: ["Home", "End"], help: "First or last word", run: (at, event) => editing.moveTo(at ? Infinity : 1, { extend: event.shiftKey }) },
  { keys: ["Shift ←", "Shift →"], help: "Select words one by one. Dragging does the same." },
  { keys: ["/"], help: "Go to a word by typing it", run: () => editing.findWord() },
  { keys: ["0", "1", "t", "…"], help: "Give the selected phrase the role that has this key" },
  { keys: ["p"], help: "Add the word as a predicate, or go to it. A double click does the same.", button: "Add predicate", group: "edit", run: () => editing.addPredicate() },
  { keys: ["s"], help: "Choose the sense, or name a new one", button: "Sense", group: "edit", run: () => editing.chooseSense() },
  { keys: ["r"], help: "Choose among all roles, or name a new one", button: "Other role", group: "edit", run: () => editing.chooseRole() },
  { keys: ["-"], help: "Make the role a reference (R-), a continuation (C-), or neither", button: "R- / C-", group: "edit", run: () => editing.cyclePrefix() },
  { keys: ["Space"], help: "Select the next smaller phrase around the word", button: "Smaller phrase", group: "edit", run: () => editing.narrow() },
  { keys: ["["], help: "Make the nearest argument start at the word", button: "Start here", group: "edit", run: () => editing.moveEdge(0) },
  { keys: ["]"], help: "Make the nearest argument end at the word", button: "End here", group: "edit", run: () => editing.moveEdge(1) },
  { keys: ["e"], help: "Extend the predicate to the word, such as its particle", button: "Extend predicate", group: "edit", run: () => editing.setExtent() },
  { keys: ["x", "Delete", "Backspace"], help: "Remove the role or, on the predicate, the predicate", button: "Remove", group: "edit", run: () => editing.remove() },
  { keys: ["u"], help: "Undo. Ctrl Z does the same.", button: "Undo", group: "edit", run: () => editing.undo() },
  { keys: ["U"], help: "Redo", button: "Redo", group: "edit", run: () => editing.redo() },
  { keys: ["c"], help: "Mark the sentence as checked, or take the mark away", button: "Checked", group: "edit", run: () => editing.setChecked(!editing.checked) },
  { keys: ["a"], help: "Accept the proposal for the phrase or, on the predicate, for its row", button: "Accept here", group: "proposal", run: () => editing.acceptHere() },
  { keys: ["A"], help: "Accept the whole proposal", button: "Accept all", group: "proposal", run: () => editing.accept(editing.proposed) },
  { keys: ["b"], help: "Previous sentence", button: "Back", group: "queue", reads: true, run: () => step("previous") },
  { keys: ["n"], help: "Next sentence, without marking this one", button: "Skip", group: "queue", reads: true, run: () => step("next") },
  { keys: ["Enter"], help: "Mark the sentence as checked, and go to the next", button: "Checked, next", group: "queue", run: checkAndGoOn },
  { keys: ["C"], help: "Review the drafts and commit them", button: "Commit", group: "queue", run: review },
  { keys: ["?"], help: "Show these keys", button: "Keys", group: "queue", reads: true, run: () => $("help").showModal() },
];
const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };
const KEY_POSITIONS = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" };
const buttonOf = (shortcut) => COMMANDS.find((each) => each.keys[0] === shortcut).element;

// Loading

function urlOf(number, path = "", more = []) {
  const query = new URLSearchParams([...new URLSearchParams(location.search), ...more]);
  query.delete("predicate");
  return `${corpus}/edit/${number}${path}${query.size ? `?${query}` : ""}`;
}

/** Fetch JSON. While the server is away, say so and try again. */
async function get(url, isWanted = () => true) {
  for (;;) {
    const response = await send(url).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer && response.ok) return answer;
    if (answer || !isWanted()) throw new Error(answer?.detail);
    $("busy").textContent = "The server does not answer. Trying again…";
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function complain(message) {
  Object.assign($("problem"), { textContent: message ?? "", hidden: !message });
}

async function open(number, { push = false, onlyIfChanged = false } = {}) {
  const [request, unsent] = [++loading, outbox.entries];
  isLoading = !onlyIfChanged;
  try {
    const sentence = await get(urlOf(number, "/state"), () => request === loading);
    if (request !== loading) return;
    // The store may not have had the last edits yet.
    const own = [...unsent, ...outbox.entries].filter((each) => each.url === saveUrl && each.draft.uid === sentence.uid);
    const replaced = own.flatMap((each) => each.replaces);
    const drafts = new Map([...sentence.drafts, ...own.map((each) => each.draft)].map((each) => [each.id, each]));
    sentence.drafts = [...drafts.values()].filter((each) => !replaced.includes(each.id));
    if (onlyIfChanged && !differsFromOpen(sentence)) return;
    if (push) history.pushState(null, "", urlOf(number));
    show(sentence, replaced);
    if (push) scrollTo(0, 0);
    if (!sentence.place) awaitPlace(sentence);
  } catch (error) {
    if (request === loading) complain(error.message);
  } finally {
    if (request === loading) isLoading = false;
  }
}

function differsFromOpen({ uid, stored, drafts }) {
  const isKnown = uid === editing.sentence.uid && stored.base === editing.sentence.stored.base;
  return !isKnown || drafts.some((each) => !held.includes(each.id)) || signature(drafts[0] ?? stored) !== signature(asDraft());
}

async function awaitPlace(sentence) {
  while (editing.sentence === sentence && !sentence.place) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    sentence.place = (await get(urlOf(sentence.number, "/state")).catch((error) => complain(error.message)))?.place;
    if (sentence.place === undefined) return;
  }
  drawHeading();
}

function show(sentence, replaced = []) {
  const { stored, drafts, place } = sentence;
  if (editing) histories.set(editing.sentence.uid, editing);
  const conflicts = new Set(drafts.map(signature)).size > 1 || drafts.some((each) => each.base !== stored.base && signature(each) !== signature(stored));
  const own = (!conflicts && drafts.at(-1)) || { ...stored, checked: false };
  const titleOf = (draft) => (held?.includes(draft.id) ? "Your draft" : drafts.length > 1 ? "A draft from another tab" : "Your draft");
  versions = conflicts ? [{ ...stored, title: "In the corpus now" }, ...drafts.map((each) => ({ ...each, title: titleOf(each) }))] : null;
  [base, held] = [stored.base, [...replaced, ...drafts.map((each) => each.id)]];
  editing = new Editing(sentence, own, { readOnly, lexicon: settings.lexicon?.value, onEdit, searchSenses });
  const earlier = histories.get(sentence.uid);
  if (earlier && signature({ ...earlier.sentence.stored, ...earlier }) === signature(own)) Object.assign(editing, { done: earlier.done, undone: earlier.undone });
  complain(null);
  $("palette").close();
  [$("conflict").hidden, $("work").hidden] = [!versions, Boolean(versions)];
  drawHeading();
  if (versions) return drawConflict({ readOnly, resolve }, versions);
  const tokens = editing.propositions.map((each) => each.token);
  const wanted = Number(new URLSearchParams(location.search).get("predicate")) || place?.predicate;
  editing.goTo(wanted >= 1 && wanted <= sentence.words.length ? wanted : (tokens[0] ?? null));
  if (place?.reason) editing.say(place.reason);
  $("words").focus({ preventScroll: true });
  propose();
}

function drawHeading() {
  const { number, place, stored, drafted, uid } = editing.sentence;
  const isEdited = signature(asDraft()) !== signature(stored);
  const isDrafted = Boolean(versions) || isEdited || (editing.checked && stored.provenance !== "checked");
  const count = new Set([...drafted, ...outbox.entries.filter((each) => each.url === saveUrl).map((each) => each.draft.uid), uid]).size - !isDrafted;
  const origin = stored.model ? `labelled by ${stored.model}` : stored.provenance;
  const [state, colour] = versions ? ["conflict", "orange"] : !isDrafted ? [origin, ""] : editing.checked ? ["draft, checked", "green"] : ["draft", "blue"];
  document.title = `Sentence ${number} of ${name} · srldb`;
  $("title").textContent = `Sentence ${number}`;
  $("position").textContent = !place ? "· preparing the queue…" : place.position ? `· ${place.position} of ${place.total}` : "· not in this queue";
  Object.assign($("provenance"), { textContent: state, className: `tag ${colour}` });
  buttonOf("c").setAttribute("aria-pressed", editing.checked);
  buttonOf("C").firstChild.data = count ? `Commit ${count}… ` : "Commit… ";
}

async function propose() {
  const own = editing;
  const model = settings.proposer?.value.replace(/^-$/, "");
  // The model that labelled the sentence could only propose to undo its corrections, so it is asked about new predicates.
  const { stored } = own.sentence;
  const isNew = ({ token }) => model !== stored.model || !stored.propositions.some((each) => each.token === token);
  const marked = own.propositions.filter(isNew).map((each) => ["marked", each.token]);
  const isCompared = ["suspects", "disagreements"].includes(new URLSearchParams(location.search).get("kind"));
  const request = (own.proposing = Symbol());
  own.asked = model && new Set(own.propositions.map((each) => each.token));
  if (model ? model === stored.model && !marked.length : !isCompared) return;
  try {
    const { proposal, rolesets } = await get(urlOf(own.sentence.number, "/proposal", model ? [["proposer", model], ...marked] : []), () => own === editing);
    if (own.proposing !== request) return;
    Object.assign(own.sentence.rolesets, rolesets);
    Object.assign(own, { proposal: proposal && { ...proposal, propositions: proposal.propositions.filter(isNew) }, proposalNote: "" });
  } catch (error) {
    own.proposalNote = `No proposal: ${error.message}`;
  }
  if (own === editing && !versions) draw(own);
}

function searchSenses(start) {
  const query = new URLSearchParams({ start, lexicon: settings.lexicon?.value ?? "" });
  return get(`${corpus}/rolesets?${query}`, () => false).catch(() => []);
}

// Saving

function asDraft() {
  const { sentence, propositions, checked } = editing;
  return { uid: sentence.uid, base, words: sentence.words, propositions, checked };
}

function onEdit() {
  const id = crypto.getRandomValues(new BigUint64Array(2)).reduce((text, part) => text + part.toString(36), "");
  outbox.add(structuredClone({ url: saveUrl, draft: { id, ...asDraft() }, replaces: held }));
  held = [...held, id];
  drawHeading();
  const isKnown = ({ token }) => editing.asked.has(token) || editing.proposal?.propositions.some((each) => each.token === token);
  if (editing.asked && !editing.propositions.every(isKnown)) propose();
}

function saved({ url, draft }, { conflict, problem, drafts }) {
  if (url !== saveUrl || !editing) return;
  const { sentence } = editing;
  if (draft.uid === sentence.uid) {
    if (!conflict) complain(problem && `This draft cannot be committed. ${problem}`);
    else if (!versions && !isLoading) open(sentence.number);
  } else {
    sentence.drafted = [...sentence.drafted.filter((uid) => uid !== draft.uid), ...(drafts?.length ? [draft.uid] : [])];
    if (conflict || problem) complain(`The draft of “${draft.words.slice(0, 6).join(" ")}” is saved, but needs another look. ${problem ?? "The sentence also changed elsewhere."}`);
    drawHeading();
  }
}

/** Continue with one version of a conflict. Another becomes the proposal, and undo leads to each of the drafts. */
function resolve(at) {
  const { sentence } = editing;
  const fitting = versions.filter((each) => JSON.stringify(each.words) === JSON.stringify(sentence.words));
  const chosen = versions[at];
  if (readOnly || !fitting.includes(chosen)) return;
  const others = fitting.filter((each) => each !== chosen);
  const replaced = held;
  show({ ...sentence, drafts: [{ ...chosen, id: replaced.at(-1), base: sentence.stored.base, checked: false }] }, replaced);
  editing.done = others.map(({ propositions }) => ({ propositions, checked: false }));
  if (others.length) {
    Object.assign(editing, { proposing: null, asked: null, proposal: { source: "The other version", propositions: others.at(-1).propositions, spans: true, complete: true } });
    draw(editing);
  }
  onEdit();
}

// Commands

function move(step, event) {
  if (event.ctrlKey || event.altKey) editing.moveByPhrase(step);
  else editing.moveTo(editing.cursor + step, { extend: event.shiftKey });
}

function step(direction) {
  const { place } = editing.sentence;
  if (place?.[direction]) return open(place[direction], { push: true });
  editing.say(!place ? "The queue is still being prepared." : direction === "next" ? "This is the last sentence." : "This is the first sentence.");
}

function checkAndGoOn() {
  editing.setChecked(true);
  const { place } = editing.sentence;
  return place && !place.next ? review() : step("next");
}

async function review() {
  if (await outbox.flush()) location.assign(`${corpus}/drafts?${new URLSearchParams({ back: location.pathname + location.search })}`);
}

/** Return a key's name. On a keyboard of another script, that is the name of the key in the same position. */
function nameOf({ key, code, shiftKey }) {
  if (/^[\x21-\x7e]$/.test(key) || key.length > 1 || key === " ") return KEY_NAMES[key] ?? key;
  const letter = KEY_POSITIONS[code] ?? code.replace(/^(Key|Digit)/, "");
  return shiftKey ? letter : letter.toLowerCase();
}

function onKey(event) {
  const pressed = nameOf(event);
  const isControl = event.target.closest("button, a, summary") && ["Enter", "Space"].includes(pressed);
  if (!editing || isControl || event.target.closest("input, select, dialog") || document.querySelector("dialog[open]")) return;
  const hasModifier = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  const history = { z: event.shiftKey ? "U" : "u", y: "U" }[pressed.toLowerCase()];
  const shortcut = !hasModifier || (["←", "→"].includes(pressed) && !event.metaKey) ? pressed : !event.altKey && history;
  const command = COMMANDS.find((each) => each.run && each.keys.includes(shortcut));
  if (command || isLoading) shortcut && shortcut !== "Tab" && event.preventDefault();
  // A key that is held down must not check one sentence after another, nor remove one predicate after another.
  if (isLoading || !shortcut || (event.repeat && command?.group && shortcut !== "n" && shortcut !== "b")) return;
  if (versions) command?.reads || shortcut === "C" ? command.run() : resolve(Number(shortcut) - 1);
  else if (command) readOnly && command.group && !command.reads ? editing.say("The workbench is read-only.") : command.run(command.keys.indexOf(shortcut), event);
  else if (shortcut === "Escape") editing.moveTo(editing.cursor);
  else if (editing.pressRole(shortcut)) event.preventDefault();
}

function tokenAt({ clientX, clientY }) {
  return Number(document.elementFromPoint(clientX, clientY)?.closest(".word")?.dataset.token);
}

for (const command of COMMANDS) {
  const [shortcut] = command.keys;
  $("help").lastElementChild.append(element("dt", {}, command.keys.flatMap((each) => [element("kbd", {}, each), " "])), element("dd", {}, command.help));
  if (!command.group) continue;
  const onclick = () => editing && !isLoading && (!versions || command.reads || shortcut === "C") && command.run();
  const attributes = { class: shortcut === "Enter" && "primary", title: command.help, "aria-keyshortcuts": shortcut, hidden: readOnly && !command.reads };
  command.element = element("button", { ...attributes, onclick }, `${command.button} `, key(shortcut.replace(/^[A-Z]$/, "⇧$&")));
  document.querySelector(`[data-commands=${command.group}]`).append(command.element);
}

addEventListener("keydown", onKey);
$("words").addEventListener("pointerdown", (event) => {
  if (!event.button && tokenAt(event) && !isLoading) editing.moveTo(tokenAt(event), { extend: event.shiftKey });
});
$("words").addEventListener("pointermove", (event) => {
  const token = event.buttons === 1 && tokenAt(event);
  if (token && token !== editing.cursor && !isLoading) editing.moveTo(token, { extend: true });
});
$("words").addEventListener("dblclick", (event) => tokenAt(event) && !isLoading && editing.addPredicate());
// After a click on a button, Enter and Space belong to the sentence again.
$("editor").addEventListener("click", (event) => {
  const isButton = event.composedPath().some((each) => each.localName === "button");
  if (event.detail && isButton && !document.querySelector("dialog[open]")) $("words").focus({ preventScroll: true });
});
$("settings").addEventListener("change", ({ target }) => {
  const query = new URLSearchParams(location.search);
  query.set(target.name, target.value);
  history.replaceState(null, "", `?${query}`);
  open(editing.sentence.number);
});

const numberInUrl = () => Number(location.pathname.split("/").at(-1));
const refresh = () => editing && !isLoading && !versions && open(editing.sentence.number, { onlyIfChanged: true });
addEventListener("popstate", () => numberInUrl() !== editing?.sentence.number && open(numberInUrl()));
addEventListener("pageshow", (event) => event.persisted && refresh());
document.addEventListener("visibilitychange", () => (document.hidden ? readOnly || outbox.flush() : refresh()));

open(numberInUrl()).then(() => readOnly || outbox.flush());
