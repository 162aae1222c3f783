// The editor's page: loading sentences and proposals, saving drafts, and conflicts.

import { Editing } from "./editing.js";
import { bindCommands } from "./editor-commands.js";
import { $, draw, drawConflict } from "./editor-view.js";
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

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const isCompared = () => ["suspects", "disagreements"].includes(new URLSearchParams(location.search).get("kind"));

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
    await pause(1000);
  }
}

function complain(message) {
  Object.assign($("problem"), { textContent: message ?? "", hidden: !message });
}

/** Fetch a sentence. Its drafts include those that the store has not had yet, which replace the ids in `replaced`. */
async function load(number, isWanted) {
  const unsent = outbox.entries;
  const sentence = await get(urlOf(number, "/state"), isWanted);
  const own = [...unsent, ...outbox.entries].filter((each) => each.url === saveUrl && each.draft.uid === sentence.uid);
  const replaced = own.flatMap((each) => each.replaces);
  const drafts = new Map([...sentence.drafts, ...own.map((each) => each.draft)].map((each) => [each.id, each]));
  return { ...sentence, replaced, drafts: [...drafts.values()].filter((each) => !replaced.includes(each.id)) };
}

function setLoading(value) {
  isLoading = value;
  $("work").setAttribute("aria-busy", value);
}

async function open(number, { push = false } = {}) {
  const request = ++loading;
  const early = editing?.following?.number === number && editing.following;
  setLoading(true);
  try {
    const sentence = early || (await load(number, () => request === loading));
    if (request !== loading) return;
    if (early) sentence.drafted = draftedUids();
    if (push) history.pushState(null, "", urlOf(number));
    show(sentence);
    if (push) scrollTo(0, 0);
  } catch (error) {
    if (request === loading) complain(error.message);
  } finally {
    if (request === loading) setLoading(false);
  }
  if (early) refresh();
}

/** Show the open sentence again if it changed elsewhere. Otherwise offer any senses and labels that were named since. */
async function refresh() {
  if (!editing || isLoading || versions) return;
  const [own, heldBefore] = [editing, held];
  const isWanted = () => own === editing && !isLoading;
  const sentence = await load(own.sentence.number, isWanted).catch((error) => isWanted() && complain(error.message));
  if (!sentence || !isWanted()) return;
  if (held === heldBefore && differsFromOpen(sentence)) return show(sentence);
  if (sentence.uid !== own.sentence.uid) return;
  const { senses, labels, rolesets } = own.sentence;
  senses.forEach((known, at) => known.push(...(sentence.senses[at] ?? []).filter((each) => !known.includes(each))));
  labels.push(...sentence.labels.filter(({ label }) => !labels.some((each) => each.label === label)));
  Object.assign(rolesets, sentence.rolesets);
}

function differsFromOpen({ uid, stored, drafts }) {
  const isKnown = uid === editing.sentence.uid && stored.base === editing.sentence.stored.base;
  return (
    !isKnown ||
    drafts.some((each) => !held.includes(each.id)) ||
    signature(drafts[0] ?? stored) !== signature(asDraft())
  );
}

/** Wait for the sentence's place in its queue. Then fetch the next one, so that going on needs no waiting. */
async function loadFollowing(own) {
  const { sentence } = own;
  while (own === editing && !sentence.place) {
    await pause(500);
    sentence.place = (await get(urlOf(sentence.number, "/state")).catch((error) => complain(error.message)))?.place;
    if (sentence.place === undefined) return;
    drawHeading();
  }
  if (own === editing && sentence.place.next)
    own.following = await load(sentence.place.next, () => false).catch(() => null);
}

function show(sentence) {
  const { stored, drafts, place, replaced } = sentence;
  if (editing) histories.set(editing.sentence.uid, editing);
  const conflicts =
    new Set(drafts.map(signature)).size > 1 ||
    drafts.some((each) => each.base !== stored.base && signature(each) !== signature(stored));
  const own = (!conflicts && drafts.at(-1)) || { ...stored, checked: false };
  const titleOf = ({ id }) => (drafts.length === 1 || held?.includes(id) ? "Your draft" : "A draft from another tab");
  versions = conflicts
    ? [{ ...stored, title: "In the corpus now" }, ...drafts.map((each) => ({ ...each, title: titleOf(each) }))]
    : null;
  [base, held] = [stored.base, [...replaced, ...drafts.map((each) => each.id)]];
  editing = new Editing(sentence, own, {
    readOnly,
    lexicon: settings.lexicon?.value,
    onEdit,
    onNewPredicate,
    searchSenses,
  });
  const earlier = histories.get(sentence.uid);
  if (earlier && signature({ ...earlier.sentence.stored, ...earlier }) === signature(own))
    Object.assign(editing, { done: earlier.done, undone: earlier.undone });
  complain(null);
  $("palette").close();
  [$("conflict").hidden, $("work").hidden] = [!versions, Boolean(versions)];
  drawHeading();
  loadFollowing(editing);
  if (versions) {
    drawConflict({ readOnly, resolve }, versions);
    return $("conflict").focus();
  }
  const tokens = editing.propositions.map((each) => each.token);
  const wanted = Number(new URLSearchParams(location.search).get("predicate")) || place?.predicate;
  const isProposed = isCompared() && wanted >= 1 && wanted <= sentence.words.length;
  if (tokens.includes(wanted) || isProposed)
    editing.goTo(wanted, (wanted === place?.predicate && place.argument) || wanted);
  else editing.goTo(tokens[0] ?? null);
  $("words").focus({ preventScroll: true });
  propose();
}

/** Return whether the open sentence has a draft, or is about to. */
function isDrafted() {
  const { stored } = editing.sentence;
  const isEdited = signature(asDraft()) !== signature(stored);
  return Boolean(versions) || isEdited || (editing.checked && stored.provenance !== "checked");
}

function draftedUids() {
  const { drafted, uid } = editing.sentence;
  const unsent = outbox.entries.filter((each) => each.url === saveUrl).map((each) => each.draft.uid);
  return [...new Set([...drafted, ...unsent, uid])].filter((each) => each !== uid || isDrafted());
}

/** Return the text and the colour of the sentence's tag. */
function status() {
  const { model, provenance } = editing.sentence.stored;
  if (versions) return ["conflict", "orange"];
  if (isDrafted()) return editing.checked ? ["draft, checked", "green"] : ["draft", "blue"];
  return [model ? `labelled by ${model}` : provenance, ""];
}

function drawHeading() {
  const { number, place } = editing.sentence;
  const [[state, colour], count] = [status(), draftedUids().length];
  document.title = `Sentence ${number} of ${name} · srldb`;
  $("title").textContent = `Sentence ${number}`;
  $("position").textContent = !place
    ? "· preparing the queue…"
    : place.position
      ? `· ${place.position} of ${place.total}`
      : "· not in this queue";
  $("reason").textContent = place?.reason ?? "";
  Object.assign($("provenance"), { textContent: state, className: `tag ${colour}` });
  buttons.c.setAttribute("aria-pressed", editing.checked);
  buttons.Enter.disabled = Boolean(versions);
  buttons.C.firstChild.data = count ? `Commit ${count}… ` : "Commit… ";
}

async function propose() {
  const own = editing;
  const model = settings.proposer?.value.replace(/^-$/, "");
  // The model that labelled the sentence could only propose to undo its corrections, so it is asked about new predicates.
  const { stored } = own.sentence;
  const isNew = ({ token }) =>
    model !== stored.model || own.added.has(token) || !stored.propositions.some((each) => each.token === token);
  const marked = own.propositions.filter(isNew).map((each) => ["marked", each.token]);
  const request = (own.proposing = Symbol());
  if (model ? model === stored.model && !marked.length : !isCompared()) return;
  own.proposalNote = "Waiting for a proposal…";
  draw(own);
  try {
    const { proposal, rolesets } = await get(
      urlOf(own.sentence.number, "/proposal", model ? [["proposer", model], ...marked] : []),
      () => own === editing,
    );
    if (own.proposing !== request) return;
    Object.assign(own.sentence.rolesets, rolesets);
    Object.assign(own, {
      proposal: proposal && { ...proposal, propositions: proposal.propositions.filter(isNew) },
      proposalNote: "",
    });
  } catch (error) {
    own.proposalNote = `No proposal: ${error.message}`;
  }
  if (own === editing && !versions) draw(own);
}

function onNewPredicate(token) {
  if (!editing.proposal?.complete && !editing.proposal?.propositions.some((each) => each.token === token)) propose();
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
}

function saved({ url, draft }, { conflict, problem, drafts }) {
  if (url !== saveUrl || !editing) return;
  const { sentence } = editing;
  if (draft.uid === sentence.uid) {
    if (!conflict) complain(problem && `This draft cannot be committed. ${problem}`);
    else if (!versions && !isLoading) open(sentence.number);
  } else {
    sentence.drafted = [...sentence.drafted.filter((uid) => uid !== draft.uid), ...(drafts?.length ? [draft.uid] : [])];
    if (conflict || problem)
      complain(
        `The draft of “${draft.words.slice(0, 6).join(" ")}” is saved, but needs another look. ${problem ?? "The sentence also changed elsewhere."}`,
      );
    drawHeading();
  }
}

/** Continue with one version of a conflict. Another becomes the proposal, and undo leads to each of the drafts. */
function resolve(at) {
  const { sentence } = editing;
  const fitting = versions.filter((each) => each.words.length === sentence.words.length);
  const chosen = versions[at];
  const others = fitting.filter((each) => each !== chosen);
  const draft = { ...chosen, id: held.at(-1), base: sentence.stored.base, checked: false };
  show({ ...sentence, drafts: [draft], replaced: held });
  editing.done = others.map(({ propositions }) => ({ propositions, checked: false }));
  if (others.length) {
    Object.assign(editing, {
      proposing: null,
      proposalNote: "",
      proposal: { source: "The other version", propositions: others.at(-1).propositions, spans: true, complete: true },
    });
    draw(editing);
  }
  onEdit();
}

// Moving through the queue

function step(direction) {
  const { place } = editing.sentence;
  if (place?.[direction]) open(place[direction], { push: true });
  else editing.say(place ? `There is no ${direction} sentence.` : "The queue is still being prepared.");
}

function checkAndGoOn() {
  editing.setChecked(true);
  const { place } = editing.sentence;
  return place && !place.next ? review() : step("next");
}

async function review() {
  if (await outbox.flush())
    location.assign(`${corpus}/drafts?${new URLSearchParams({ back: location.pathname + location.search })}`);
}

const buttons = bindCommands({
  readOnly,
  editing: () => (isLoading ? null : editing),
  hasConflict: () => Boolean(versions),
  step,
  checkAndGoOn,
  review,
});

$("settings").addEventListener("change", ({ target }) => {
  const query = new URLSearchParams(location.search);
  query.set(target.name, target.value);
  history.replaceState(null, "", `?${query}`);
  open(editing.sentence.number);
});

const numberInUrl = () => Number(location.pathname.split("/").at(-1));
addEventListener("popstate", () => numberInUrl() !== editing?.sentence.number && open(numberInUrl()));
addEventListener("pageshow", (event) => event.persisted && refresh());
document.addEventListener("visibilitychange", () => (document.hidden ? readOnly || outbox.flush() : refresh()));

open(numberInUrl()).then(() => readOnly || outbox.flush());
