// The sentence that is being edited, and every edit of it. editor.js loads and saves it.

import { $, draw, drawSelection, meaningOf, revealRow, wordsOf } from "./editor-view.js";
import { openPalette } from "./palette.js";
import {
  accept,
  differences,
  has,
  headOf,
  isDoubtful,
  overlap,
  phrasesAt,
  place,
  prefixOf,
  same,
  sorted,
  spanOf,
  warningOf,
  withoutPrefix,
} from "./propositions.js";

// A file format could not hold any other name.
const isName = (name) => /^[^\s|\p{Cc}\p{Cs}]+$/u.test(name) && !["_", "-", "V", "Y"].includes(name);
const includes = (whole, part) => (whole ?? "").toLowerCase().includes(part.toLowerCase());

export class Editing {
  proposal = null;
  proposalNote = "";
  following = null; // the next sentence of the queue, once it has been fetched
  predicate = null; // the token of the current row, which may be a proposed predicate
  cursor = 1;
  anchor = null; // the other end of a selection that was made word by word
  narrowed = 0; // which of the phrases at the cursor is selected
  added = new Set(); // the tokens that were made predicates here
  undone = [];
  done = [];

  /** `host` has `readOnly`, `lexicon`, `onEdit()`, `onNewPredicate(token)` and `searchSenses(start)`. */
  constructor(sentence, { propositions, checked }, host) {
    Object.assign(this, { sentence, propositions: sorted(structuredClone(propositions)), checked }, host);
  }

  get current() {
    return this.propositions.find((each) => each.token === this.predicate);
  }

  /** The phrase that a role would be given to. */
  get target() {
    if (this.anchor) {
      const span = [this.anchor, this.cursor].sort((a, b) => a - b);
      return (
        this.current?.arguments.find((each) => same(each.span, span)) ?? { span, head: headOf(this.sentence, span) }
      );
    }
    const phrases = phrasesAt(this.sentence, this.current, this.cursor);
    return phrases[this.narrowed % phrases.length];
  }

  get proposed() {
    return differences(this.propositions, this.proposal);
  }

  say(message) {
    $("said").textContent = message;
  }

  // Moving

  moveTo(token, { extend = false } = {}) {
    this.anchor = extend ? (this.anchor ?? this.cursor) : null;
    this.cursor = Math.min(Math.max(token, 1), this.sentence.words.length);
    this.narrowed = 0;
    this.#showTarget();
  }

  /** Go to the next phrase that could be an argument, or has a proposal. Punctuation is passed over. */
  moveByPhrase(step) {
    const { words } = this.sentence;
    const offered = this.proposed.filter((each) => each.token === this.predicate).map(spanOf);
    for (let token = this.target.span[step > 0 ? 1 : 0] + step; token >= 1 && token <= words.length; token += step) {
      const [{ span, head, label }] = phrasesAt(this.sentence, this.current, token);
      const isWorthIt =
        label || offered.some((each) => has(each, token)) || /[\p{L}\p{N}]/u.test(wordsOf(this.sentence, span));
      if (isWorthIt)
        return this.moveTo(
          head && (head - token) * step > 0 && same(phrasesAt(this.sentence, this.current, head)[0].span, span)
            ? head
            : token,
        );
    }
  }

  /** Add the next or previous phrase to the selection, so that one role can be given to several phrases. */
  extendByPhrase(step) {
    const [first, last] = this.target.span;
    const token = step > 0 ? last + 1 : first - 1;
    if (token < 1 || token > this.sentence.words.length) return;
    const [{ span }] = phrasesAt(this.sentence, this.current, token);
    this.anchor = step > 0 ? first : last;
    this.moveTo(span[step > 0 ? 1 : 0], { extend: true });
  }

  narrow() {
    this.anchor = null;
    this.narrowed += 1;
    this.#showTarget();
  }

  goTo(predicate, cursor = predicate) {
    Object.assign(this, {
      predicate,
      cursor: Math.min(cursor ?? 1, this.sentence.words.length),
      anchor: null,
      narrowed: 0,
    });
    draw(this);
    this.#showTarget();
  }

  moveByPredicate(step) {
    const tokens = [...new Set([...this.propositions, ...this.proposed].map((each) => each.token))].sort(
      (a, b) => (a - b) * step,
    );
    if (tokens.length) this.goTo(tokens.find((each) => (each - this.predicate) * step > 0) ?? tokens[0]);
    revealRow();
  }

  /** Go to the next or previous place, in any row, that has a doubtful answer, a warning or a proposal. */
  moveByFlag(step) {
    const isFlagged = (proposition) => (each) => isDoubtful(each) || warningOf(this.sentence, proposition, each);
    const places = [
      ...this.propositions.filter(isDoubtful).map(({ token }) => [token, token]),
      ...this.propositions.flatMap((own) =>
        own.arguments.filter(isFlagged(own)).map((each) => [own.token, each.span[0]]),
      ),
      ...this.proposed.map((each) => [each.token, spanOf(each)[0]]),
    ];
    // Within a row the predicate comes first, since its sense decides what the roles mean.
    const rank = ([predicate, token]) =>
      step * (predicate * (this.sentence.words.length + 1) + (token === predicate ? 0 : token));
    places.sort((a, b) => rank(a) - rank(b));
    if (!places.length) return this.say("Nothing is flagged.");
    this.goTo(...(places.find((each) => rank(each) > rank([this.predicate, this.cursor])) ?? places[0]));
    revealRow();
  }

  findWord() {
    const { words } = this.sentence;
    const options = words.map((word, at) => ({
      name: word,
      detail: `… ${words.slice(Math.max(at - 3, 0), at + 4).join(" ")} …`,
      distance: Math.abs(at + 1 - this.predicate),
      choose: () => this.#selectHeadedBy(at + 1),
    }));
    openPalette("Go to a word", (typed) => {
      const rank = ({ name }) => 2 * name.toLowerCase().indexOf(typed.toLowerCase()) + (name.length > typed.length);
      const found = options.filter((each) => includes(each.name, typed));
      return typed ? found.sort((a, b) => rank(a) - rank(b) || a.distance - b.distance) : found;
    });
  }

  /** Select the argument that has this word, or else the phrase that the word heads. */
  #selectHeadedBy(token) {
    this.moveTo(token);
    this.narrowed = phrasesAt(this.sentence, this.current, token).findIndex(
      (each) => each.label || each.head === token,
    );
    this.narrowed = Math.max(this.narrowed, 0);
    this.#showTarget();
  }

  #showTarget() {
    drawSelection(this);
    const { span, label } = this.target;
    const meaning = label && meaningOf(this.sentence, this.current.sense, label);
    this.say(`${this.#quoted(span)}${label ? ` is ${label}` : ""}${meaning ? `: ${meaning}` : ""}`);
  }

  #quoted(span) {
    const words = wordsOf(this.sentence, span);
    return `“\u2068${words.length > 60 ? `${words.slice(0, 28)} … ${words.slice(-28)}` : words}\u2069”`;
  }

  // Editing

  /** Make one edit that can be undone. `change` returns what to say about it. */
  edit(change) {
    if (this.readOnly) return this.say("The workbench is read-only.");
    this.done.push(this.#snapshot());
    this.undone = [];
    this.#edited(change());
  }

  undo(from = this.done, to = this.undone, verb = "undo") {
    if (!from.length) return this.say(`There is nothing to ${verb}.`);
    to.push(this.#snapshot());
    Object.assign(this, from.pop());
    this.#edited(verb === "undo" ? "Undone." : "Redone.");
  }

  redo() {
    this.undo(this.undone, this.done, "redo");
  }

  #snapshot() {
    const { propositions, checked, predicate, cursor } = this;
    return structuredClone({ propositions, checked, predicate, cursor });
  }

  #edited(message) {
    Object.assign(this, { propositions: sorted(this.propositions), anchor: null, narrowed: 0 });
    draw(this);
    this.say(message);
    this.onEdit();
  }

  #needsPredicate() {
    if (!this.current) this.say("Add a predicate first.");
    return !this.current;
  }

  /**
   * Give the selected phrase the label of a key, and keep any R- or C-. If several labels share the key, each press
   * gives the next.
   */
  pressRole(key) {
    const labels = this.sentence.labels.filter((each) => each.key === key).map((each) => each.label);
    if (!labels.length) return false;
    const old = this.target.label ?? "";
    const label = labels[(labels.indexOf(withoutPrefix(old)) + 1) % labels.length];
    this.giveRole([label, "V"].includes(withoutPrefix(old)) ? label : prefixOf(old) + label);
    return true;
  }

  giveRole(label) {
    if (this.#needsPredicate()) return;
    const { span, head, label: old } = this.target;
    if (label === old) return this.say(`${this.#quoted(span)} is ${label} already.`);
    if (!old && overlap(span, this.current.extent))
      return this.say("Select a phrase that does not include the predicate.");
    this.edit(() => {
      const onPhrase = this.current.arguments.filter((each) => each.label === old && same(each.span, span));
      for (const each of onPhrase) Object.assign(each, { label, probability: null });
      const replaced = old ? [] : place(this.current, { label, span, head, probability: null });
      const note = replaced.map((each) => ` It replaces ${each.label} ${this.#quoted(each.span)}.`).join("");
      return `${this.#quoted(span)} is now ${label}.${note}`;
    });
  }

  chooseRole() {
    if (this.#needsPredicate()) return;
    const { labels } = this.sentence;
    const option = (label, detail) => ({ name: label, detail, choose: () => this.giveRole(label) });
    const known = (prefix, note) =>
      labels.map(({ label }) => option(prefix + label, note + meaningOf(this.sentence, this.current.sense, label)));
    openPalette(`Role of ${this.#quoted(this.target.span)}`, (typed) => {
      const all = [...known("", ""), ...known("R-", "refers to: "), ...known("C-", "continues: ")].filter(
        (each) => !["V", "R-V"].includes(each.name), // V is known only as a part of C-V
      );
      const found = all.filter((each) => includes(each.name, typed) || includes(each.detail, typed));
      found.sort((a, b) => (b.name === typed) - (a.name === typed));
      if (!isName(typed) || found[0]?.name === typed) return found;
      const choose = () => {
        if (!labels.some((each) => each.label === withoutPrefix(typed)))
          labels.push({ label: withoutPrefix(typed), role: typed, key: null, meaning: "" });
        this.giveRole(typed);
      };
      return [...found, { name: typed, detail: "a new label", choose }];
    });
  }

  cyclePrefix() {
    const { label } = this.target;
    if (!label) return this.say("Give the phrase a role first.");
    if (label === "C-V") return this.say("C-V continues the predicate, and has no other form.");
    const prefix = { "R-": "C-", "C-": "" }[prefixOf(label)] ?? "R-";
    this.giveRole(prefix + withoutPrefix(label));
  }

  /** Move the start (`edge` 0) or the end (1) of the argument at the cursor, or of the nearest one, to the cursor. */
  moveEdge(edge) {
    if (this.#needsPredicate()) return;
    const { cursor, current } = this;
    const ordered = edge ? current.arguments.toReversed() : current.arguments;
    const argument = ordered.find((each) => (edge ? each.span[0] <= cursor : cursor <= each.span[1]));
    const span = argument?.span.with(edge, cursor);
    if (!span || overlap(span, current.extent))
      return this.say(`No argument can ${edge ? "end" : "start"} at this word.`);
    this.edit(() => {
      const keepsHead =
        this.sentence.heads && has(span, argument.head) && !has(span, this.sentence.heads[argument.head - 1]);
      place(current, {
        label: argument.label,
        span,
        head: keepsHead ? argument.head : headOf(this.sentence, span),
        probability: null,
      });
      return `${argument.label} is now ${this.#quoted(span)}.`;
    });
  }

  /** Remove the selected arguments or, if the cursor is on it, the predicate. */
  remove() {
    if (this.#needsPredicate()) return;
    const { current, target } = this;
    const doomed = current.arguments.filter((each) =>
      this.anchor ? overlap(each.span, target.span) : has(each.span, this.cursor),
    );
    if (!doomed.length)
      return has(current.extent, this.cursor) ? this.removePredicate() : this.say("This phrase has no role.");
    this.edit(() => {
      current.arguments = current.arguments.filter((each) => !doomed.includes(each));
      return `Removed ${doomed.map((each) => `${each.label} ${this.#quoted(each.span)}`).join(" and ")}.`;
    });
  }

  removePredicate() {
    if (this.#needsPredicate()) return;
    const { token } = this.current;
    this.edit(() => {
      this.propositions = this.propositions.filter((each) => each.token !== token);
      this.predicate =
        (this.propositions.find((each) => each.token > token) ?? this.propositions.at(-1))?.token ?? null;
      this.cursor = this.predicate ?? token;
      return `Removed the predicate ${this.#quoted([token, token])}.`;
    });
  }

  /** Make the word at the cursor the current predicate, and add it if it is not one yet. */
  addPredicate() {
    const token = this.cursor;
    if (this.propositions.some((each) => each.token === token)) return this.goTo(token);
    const senses = this.#sensesOf(token);
    this.edit(() => {
      this.propositions.push({ token, sense: senses[0], extent: [token, token], arguments: [], probability: null });
      this.predicate = token;
      return `Added the predicate ${senses[0]}.`;
    });
    if (this.readOnly) return;
    this.added.add(token);
    this.onNewPredicate(token);
    if (senses.length > 1) this.chooseSense();
  }

  /** Make the selected words the predicate's extent, or else extend it to the cursor. */
  setExtent() {
    if (this.#needsPredicate()) return;
    const { current } = this;
    const edges = [current.token, this.cursor, this.anchor ?? this.cursor];
    const extent = [Math.min(...edges), Math.max(...edges)];
    const kept = current.arguments.filter((each) => !same(each.span, [this.cursor, this.cursor])); // a particle may have had a role
    if (kept.some((each) => overlap(each.span, extent)))
      return this.say("The predicate cannot include an argument. Give a separated particle the role C-V instead.");
    this.edit(() => {
      Object.assign(current, { extent, arguments: kept });
      return `The predicate is now ${this.#quoted(extent)}.`;
    });
  }

  #stemOf(token) {
    return (this.sentence.lemmas[token - 1] ?? this.sentence.words[token - 1].toLowerCase()).replace(/[\s|]+/g, "_");
  }

  #isInLexicon(sense) {
    return typeof this.sentence.rolesets[sense]?.name === "string";
  }

  #sensesOf(token) {
    const [own, proposed] = [this.propositions, this.proposal?.propositions].map(
      (all) => all?.find((each) => each.token === token)?.sense,
    );
    const senses = [...new Set([proposed, ...this.sentence.senses[token - 1], own].filter(Boolean))];
    senses.sort((a, b) => this.#isInLexicon(b) - this.#isInLexicon(a));
    return senses.length ? senses : [`${this.#stemOf(token)}.01`];
  }

  chooseSense() {
    if (this.#needsPredicate()) return;
    const { current, sentence } = this;
    const offered = this.#sensesOf(current.token);
    let [searched, searchedFor] = [[], ""];
    const option = (sense, note) => {
      const { name, roles = {}, count } = sentence.rolesets[sense] ?? {};
      const spelt = (role) => sentence.labels.find((each) => each.role === role)?.label ?? role;
      const more = Object.entries(roles)
        .map(([role, meaning]) => `${spelt(role)} ${meaning}`)
        .join(" · ");
      const change = () => (Object.assign(current, { sense, probability: null }), `The sense is now ${sense}.`);
      const detail = [note, name, count && `(${count} in the corpus)`].filter(Boolean).join(" ");
      return { name: sense, detail, more, choose: () => sense === current.sense || this.edit(change) };
    };
    const optionsFor = (typed) => {
      const isNumber = /^\d+$/.test(typed);
      const ending = `.${typed.padStart(2, "0")}`;
      const fits = (sense) =>
        isNumber ? sense.endsWith(ending) : includes(sense, typed) || includes(sentence.rolesets[sense]?.name, typed);
      const own = offered.filter(fits).sort((a, b) => includes(b, typed) - includes(a, typed)); // a name before a description
      const others = isNumber || !typed ? [] : searched.filter((each) => typed === searchedFor || fits(each));
      const found = [...new Set([...own, ...others])].sort((a, b) => (b === typed) - (a === typed));
      const named = isNumber
        ? [this.#stemOf(current.token) + ending]
        : typed.includes(".")
          ? [typed]
          : [`${typed}.01`, typed];
      const unknown = named.filter((each) => isName(typed) && isName(each) && !found.includes(each));
      return [
        ...found.map((each) => option(each)),
        ...unknown.map((each) => option(each, sentence.rolesets[each] ? "" : "a new sense")),
      ];
    };
    const search = async (typed) => {
      const found = await this.searchSenses(typed);
      for (const each of found) sentence.rolesets[each.sense] = each;
      [searched, searchedFor] = [found.map((each) => each.sense), typed];
    };
    const title = `Sense of ${this.#quoted(current.extent)}. Type its number, search, or name a new one.`;
    const isInvented = !this.#isInLexicon(current.sense) && this.#isInLexicon(offered[0]);
    openPalette(title, optionsFor, { first: isInvented ? 0 : offered.indexOf(current.sense), search });
  }

  accept(chosen) {
    if (!chosen.length) return this.say(this.proposalNote || "There is no proposal to accept here.");
    this.edit(() => {
      accept(this.propositions, chosen);
      if (chosen.length === 1 || !this.current) [this.predicate, this.cursor] = [chosen[0].token, spanOf(chosen[0])[0]];
      return `Accepted ${chosen.length === 1 ? "one change" : `${chosen.length} changes`}.`;
    });
  }

  /** Accept what is proposed for the selected phrase. On the predicate that is its sense, or else all of its row. */
  acceptHere() {
    const inRow = this.proposed.filter((each) => each.token === this.predicate);
    const atCursor = inRow.filter((each) => has(spanOf(each), this.cursor));
    const isNear = (each) => this.cursor === this.predicate || overlap(spanOf(each), this.target.span);
    this.accept(atCursor.length ? atCursor : inRow.filter(isNear));
  }

  setChecked(checked) {
    if (checked !== this.checked)
      this.edit(() => ((this.checked = checked), checked ? "Marked as checked." : "No longer marked as checked."));
  }
}
