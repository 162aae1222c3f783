// Drawing the editor. Whatever comes from a corpus, a lexicon or a person reaches the page as text nodes only.

import { differences, has, isDoubtful, overlap, spanOf, warningOf, withoutPrefix } from "./propositions.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/gu;

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") made.onclick = value;
    else if (value !== null && value !== undefined && value !== false) made.setAttribute(name, value);
  }
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

export const text = (content, className) => content && element("bdi", { class: className }, content);
export const key = (name) => name && element("kbd", { "aria-hidden": "true" }, name);

export function isRightToLeft(words) {
  const letters = words.join("").match(/\p{L}/gu) ?? [];
  return (letters.join("").match(RIGHT_TO_LEFT)?.length ?? 0) * 2 > letters.length;
}

export function wordsOf({ words, spaces }, [first, last]) {
  const spaced = words
    .slice(first - 1, last)
    .map((word, at) => (at && spaces?.[first + at - 2] !== false ? ` ${word}` : word));
  return spaced.join("");
}

export function meaningOf({ labels, rolesets }, sense, label) {
  const known = labels.find((each) => each.label === withoutPrefix(label));
  return rolesets[sense]?.roles[known?.role] || known?.meaning || "";
}

function nameOf({ sentence, lexicon }, sense) {
  return sentence.rolesets[sense]?.name ?? (sense && lexicon ? "not in the lexicon" : "");
}

function colourOf(label) {
  const number = label.match(/\d/)?.[0];
  return number ? (["first", "second"][number] ?? "later") : "modifier";
}

const doubt = (answer) => isDoubtful(answer) && element("small", {}, ` ${Math.round(answer.probability * 100)}%`);
const warn = (warning) => warning && element("strong", {}, ` ${warning}`);

/** Replace an element's children. If one had the focus, the one in its place gets it. */
function refill(parent, ...children) {
  const at = [...parent.querySelectorAll("button")].indexOf(document.activeElement);
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (at >= 0) (parent.querySelectorAll("button")[at] ?? $("words")).focus({ preventScroll: true });
}

export function draw(editor) {
  const proposed = differences(editor.propositions, editor.proposal);
  drawWords(editor, proposed);
  drawSelection(editor);
  drawRoles(editor);
  drawPropositions(editor, proposed);
}

/** Put each bar in the first lane that has room for it. */
function lanesOf(bars) {
  const lanes = [[]];
  for (const bar of bars) {
    const lane = lanes.find((each) => !each.some((other) => overlap(other.span, bar.span)));
    lane ? lane.push(bar) : lanes.push([bar]);
  }
  return lanes;
}

function drawWords({ sentence, propositions, current }, proposed) {
  const bars = (current?.arguments ?? []).map((each) => ({ ...each, style: colourOf(each.label) }));
  const offers = proposed
    .filter((each) => each.token === current?.token && each.kind.endsWith("argument"))
    .map((each) => ({ span: spanOf(each), label: `${each.proposed?.label ?? "none"}?`, style: "proposed" }));
  const lanes = lanesOf([...(current ? [{ span: current.extent, label: "V", style: "verb" }] : []), ...bars]);
  if (proposed.length) lanes.push(...lanesOf(offers)); // even if empty, so that the words stay put from row to row
  const predicates = new Set(propositions.map((each) => each.token));
  const cell = (token) => (lane) => {
    const bar = lane.find((each) => has(each.span, token));
    if (!bar) return element("span", { class: "bar" });
    const [first, last] = bar.span;
    const edges = `${token === first ? " start" : ""}${token === last ? " end" : ""}`;
    return element("span", { class: `bar ${bar.style}${edges}` }, token === first && text(bar.label));
  };
  const words = sentence.words.map((word, at) => {
    const token = at + 1;
    const own = bars.filter((each) => has(each.span, token));
    const isHead = sentence.heads && own.some((each) => each.head === token && each.span[0] < each.span[1]);
    const kinds = ["word", predicates.has(token) && "predicate", isHead && "head"].filter(Boolean).join(" ");
    const name = [word, predicates.has(token) && "predicate", ...own.map((each) => each.label)]
      .filter(Boolean)
      .join(", ");
    const attributes = { id: `word-${token}`, class: kinds, role: "option", "data-token": token, "aria-label": name };
    return element("div", attributes, element("span", { class: "form" }, text(word)), lanes.map(cell(token)));
  });
  $("words").dir = isRightToLeft(sentence.words) ? "rtl" : "ltr";
  $("words").replaceChildren(...words);
}

export function drawSelection({ cursor, target }) {
  for (const [at, word] of [...$("words").children].entries()) {
    word.setAttribute("aria-selected", has(target.span, at + 1));
    word.classList.toggle("cursor", at + 1 === cursor);
  }
  $("words").setAttribute("aria-activedescendant", `word-${cursor}`);
  reveal($("words"), $(`word-${cursor}`));
}

/** Scroll a box, but not the page, until it shows one of its children. */
function reveal(box, child) {
  const [outer, inner] = [box.getBoundingClientRect(), child.getBoundingClientRect()];
  box.scrollTop += Math.min(inner.top - outer.top, 0) || Math.max(inner.bottom - outer.bottom, 0);
}

function drawRoles(editor) {
  const { sentence, current } = editor;
  const roleset = sentence.rolesets[current?.sense];
  refill(
    $("sense"),
    current ? [text(current.sense ?? "No sense"), " ", text(nameOf(editor, current.sense), "dim")] : "No predicate",
  );
  if (!current) return refill($("roles"), element("p", { class: "dim" }, "Choose a word, and add it as a predicate."));
  const used = new Set(current.arguments.map((each) => each.label));
  const button = ({ label, key: shortcut }) => {
    const attributes = {
      class: `role ${colourOf(label)}${used.has(label) ? " used" : ""}`,
      "aria-keyshortcuts": shortcut,
    };
    const meaning = text(meaningOf(sentence, current.sense, label));
    const made = element(
      "button",
      { ...attributes, onclick: () => editor.giveRole(label) },
      key(shortcut),
      element("b", {}, text(label)),
      " ",
      meaning,
    );
    return Object.assign(made, { disabled: editor.readOnly });
  };
  const isDescribed = (each) => roleset?.roles[each.role] !== undefined;
  const isVariant = (each) => sentence.labels.some((other) => other.key && other.role === each.role);
  const shown = sentence.labels.filter(
    (each) => each.key || used.has(each.label) || (isDescribed(each) && !isVariant(each)),
  );
  const [described, others] = [shown.filter(isDescribed), shown.filter((each) => !isDescribed(each))];
  const group = (className, labels) => labels.length && element("div", { class: className }, labels.map(button));
  const [modifiers, numbered] = [others.filter((each) => each.meaning), others.filter((each) => !each.meaning)];
  refill($("roles"), group("described", described), group("numbered", numbered), group("modifiers", modifiers));
}

function drawPropositions(editor, proposed) {
  const { sentence, propositions, current } = editor;
  const argument = (proposition) => (each) => {
    const meaning = /\d/.test(each.label) && meaningOf(sentence, proposition.sense, each.label);
    return element(
      "button",
      {
        class: `chip ${colourOf(each.label)}`,
        tabindex: -1,
        onclick: () => editor.goTo(proposition.token, each.head ?? each.span[0]),
      },
      [
        element("b", {}, text(each.label)),
        " ",
        text(wordsOf(sentence, each.span)),
        " ",
        text(meaning, "meaning"),
        doubt(each),
      ],
      warn(warningOf(sentence, proposition, each)),
    );
  };
  const offer = (each) => {
    const attributes = { class: "chip proposed", title: "Accept this part of the proposal", disabled: editor.readOnly };
    return element("button", { ...attributes, onclick: () => editor.accept([each]) }, describe(sentence, each));
  };
  const tokens = [...new Set([...propositions, ...proposed].map((each) => each.token))].sort((a, b) => a - b);
  const rows = tokens.map((token) => {
    const own = propositions.find((each) => each.token === token);
    const sense = own && [text(own.sense ?? "no sense"), doubt(own), " ", text(nameOf(editor, own.sense), "meaning")];
    const onclick = () => (token === editor.predicate && own ? editor.chooseSense() : editor.goTo(token));
    const word = element("b", {}, text(wordsOf(sentence, own?.extent ?? [token, token])));
    return element(
      "li",
      { "aria-current": token === editor.predicate && "true" },
      element("button", { class: "sense", onclick }, word, " ", sense),
      element("div", {}, own?.arguments.map(argument(own)), proposed.filter((each) => each.token === token).map(offer)),
    );
  });
  refill(
    $("propositions"),
    rows.length ? rows : element("li", { class: "dim" }, "None. If that is right, mark the sentence as checked."),
  );
  document.querySelector("[data-commands=proposal]").hidden = !proposed.length;
  const agreement = proposed.length ? `proposes ${proposed.length} change${proposed.length > 1 ? "s" : ""}` : "agrees";
  refill($("proposing"), editor.proposal ? [text(editor.proposal.source), ` ${agreement}`] : editor.proposalNote);
}

export function revealRow() {
  const row = $("propositions").querySelector("[aria-current]");
  if (!row || getComputedStyle($("words").parentNode).position !== "sticky") return;
  row.style.scrollMargin = `${$("words").parentNode.offsetHeight + 8}px 0 8px`;
  row.scrollIntoView({ block: "nearest" });
}

function describe(sentence, { kind, proposed, own }) {
  const phrase = (each) => [element("b", {}, text(each.label)), " ", text(wordsOf(sentence, each.span)), " "];
  const sense = () => [
    element("b", {}, text(proposed.sense)),
    " ",
    text(sentence.rolesets[proposed.sense]?.name, "meaning"),
    " ",
  ];
  return {
    predicate: () => ["+ ", sense(), proposed.arguments.flatMap(phrase), doubt(proposed)],
    "no predicate": () => ["− not a predicate"],
    sense: () => ["→ ", sense(), doubt(proposed)],
    extent: () => ["→ extent ", text(wordsOf(sentence, proposed.extent))],
    argument: () => ["+ ", phrase(proposed), doubt(proposed)],
    "no argument": () => ["− ", element("s", {}, phrase(own))],
  }[kind]();
}

/**
 * Show the versions of a sentence side by side, and mark what is not in all of them. Choosing one has no key, since a
 * conflict can appear while keys are being pressed.
 */
export function drawConflict(editor, versions) {
  const partsOf = (version, each) =>
    [
      [each.token, each.sense, each.extent],
      ...each.arguments.map((a) => [each.token, a.label, a.span, wordsOf(version, a.span)]),
    ].map(String);
  const all = versions.map((version) => new Set(version.propositions.flatMap((each) => partsOf(version, each))));
  const row = (version) => (each) => {
    const marked = (at, ...content) =>
      element(all.every((set) => set.has(partsOf(version, each)[at])) ? "span" : "mark", { class: "chip" }, content);
    const phrases = each.arguments.map((a, at) =>
      marked(at + 1, element("b", {}, text(a.label)), " ", text(wordsOf(version, a.span))),
    );
    return element("li", {}, marked(0, element("b", {}, text(each.sense ?? "no sense"))), phrases);
  };
  const card = (version, at) => {
    const fits = version.words.length === versions[0].words.length;
    const keep = element(
      "button",
      { onclick: () => editor.resolve(at), disabled: editor.readOnly },
      "Keep this version",
    );
    return element(
      "div",
      { class: "version" },
      element("h3", {}, version.title),
      element("p", { dir: "auto" }, version.words.join(" ")),
      element(
        "ul",
        {},
        version.propositions.length
          ? version.propositions.map(row(version))
          : element("li", { class: "dim" }, "No predicate"),
      ),
      fits ? keep : element("p", { class: "dim" }, "The number of words has changed, so these labels no longer fit."),
    );
  };
  const explanation =
    "This sentence also changed elsewhere, and nothing was overwritten. Choose the version to continue with. You can then accept parts of the other.";
  refill(
    $("conflict"),
    element("p", { class: "notice warning", role: "alert" }, explanation),
    element("div", { class: "versions" }, versions.map(card)),
  );
}
