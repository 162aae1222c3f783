// The list of errors. Its filters and page are kept in the URL. A report holds all its cards and filters them here,
// whereas the workbench asks its server for each page.
(() => {
  "use strict";
  const FILTERS = ["search", "of", "kind", "gold", "predicted"];
  const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\u{20000}-\u{3ffff}]/u;
  const BIDI_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g; // one in a word would reverse the words after it
  const TYPING_PAUSE = 200; // milliseconds
  const [section, form, list, count, shrink, pages] = ["errors", "filters", "cards", "count", "shrink", "pages"].map(
    (id) => document.getElementById(id),
  );
  const source = section.dataset.source;
  const pageSize = Number(list.dataset.pageSize);
  const cards = source ? [] : Array.from(list.children, read);
  let query = new URLSearchParams(location.search);
  let shown = [];
  let latest = 0; // the number of the newest request for cards
  let typing = false;
  let timer;

  const wanted = (name) => query.get(name) ?? "";
  const pageNumber = () => Math.max(Number.parseInt(wanted("page"), 10) || 1, 1);
  const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

  function read(element) {
    const words = Array.from(element.querySelectorAll(".srl b"));
    return {
      element,
      words,
      forms: words.map((word) => word.textContent.normalize()),
      text: element.dataset.text.normalize(),
      senses: JSON.parse(element.dataset.senses),
      errors: Array.from(element.querySelectorAll("li"), (item) => JSON.parse(item.dataset.error)),
    };
  }

  // Filtering

  /** Return the runs in which this wrong answer passes the filters, other than the search. */
  function passing([runs, change, kind, gold, predicted]) {
    const fits = Object.entries({ kind, gold, predicted }).every(([name, value]) => ["", value].includes(wanted(name)));
    return runs.filter((run) => fits && ["", run, change].includes(wanted("of")));
  }

  const passes = (error) => passing(error).length > 0;

  /** Return the expressions of analysis/word_search.py, which explains them, or null if nothing is searched for. */
  function patterns() {
    const words = wanted("search").normalize().split(/\s+/).filter(Boolean).map((word) => Array.from(word));
    if (!words.length) return null;
    const escaped = (letter) => ("'’".includes(letter) ? "['’]" : `\\u{${letter.codePointAt(0).toString(16)}}`);
    const spelt = (splits) => words.map((word) => word.map(escaped).join(splits(word) ? " ?" : "")).join(" ");
    const isCompound = (word) => word.some((letter) => /\P{L}/u.test(letter) || UNSPACED.test(letter));
    const start = UNSPACED.test(words[0][0]) ? "" : "(?<= )";
    const end = UNSPACED.test(words.at(-1).at(-1)) ? "" : "(?= )";
    const text = spelt(() => false);
    return {
      tokens: new RegExp(start + spelt(isCompound) + end, "giu"),
      splitTokens: new RegExp(start + spelt(() => true) + end, "giu"),
      text: new RegExp(text, "iu"),
      sense: new RegExp(`^${text}(\\.[^.]*)?$`, "iu"),
    };
  }

  /** Return the positions of the card's words that the search finds. */
  function foundWords(card, search) {
    const pattern = search.text.test(card.text) ? search.splitTokens : search.tokens;
    const hits = Array.from(` ${card.forms.join(" ")} `.matchAll(pattern));
    let end = 0;
    return card.forms.flatMap((word, position) => {
      const start = end + 1;
      end = start + word.length;
      return hits.some((hit) => hit.index < end && hit.index + hit[0].length > start) ? [position] : [];
    });
  }

  function filtered() {
    const search = patterns();
    const isFound = (card) =>
      !search || card.senses.some((sense) => search.sense.test(sense.normalize())) || foundWords(card, search).length;
    const matching = cards.filter((card) => card.errors.some(passes) && isFound(card));
    const page = matching.slice((pageNumber() - 1) * pageSize, pageNumber() * pageSize);
    for (const card of cards) card.element.hidden = !page.includes(card);
    const errors = matching.flatMap((card) => card.errors.flatMap(passing)).length;
    return { page, errors, propositions: matching.length };
  }

  function served({ children, dataset }) {
    const page = Array.from(children, read);
    return { page, errors: Number(dataset.errors), propositions: Number(dataset.propositions) };
  }

  async function fetched() {
    try {
      const response = await send(`${source}?${query}`);
      if (!response.ok) return { failure: (await response.json()).detail };
      return served(new DOMParser().parseFromString(await response.text(), "text/html").getElementById("cards"));
    } catch {
      return { failure: "The workbench did not answer. Check that it is running, and reload this page." };
    }
  }

  // Showing

  function show({ page = [], errors = 0, propositions = 0, failure }) {
    if (source) list.replaceChildren(...page.map((card) => card.element));
    shown = page;
    const search = patterns();
    for (const card of page) mark(card, search);
    layOut();
    const nothing = FILTERS.some(wanted) ? "No error matches." : "There are no errors to show.";
    const totals = `${counted(errors, "error")} in ${counted(propositions, "proposition")}`;
    count.textContent = failure ?? (errors ? totals : nothing);
    const [current, last] = [pageNumber(), Math.ceil(propositions / pageSize)];
    const [previous, position, next] = pages.children;
    position.textContent = last && Math.max(current, last) > 1 ? `Page ${current} of ${last}` : "";
    for (const [link, number] of [[previous, Math.min(current - 1, last)], [next, current + 1]]) {
      link.hidden = number < 1 || number > last;
      link.href = `?${changed({ page: number > 1 ? number : "" })}#errors`;
    }
  }

  /** Highlight what the search found, and the errors that pass the other filters. */
  function mark(card, search) {
    const found = search ? foundWords(card, search) : [];
    card.words.forEach((word, position) => word.classList.toggle("found", found.includes(position)));
    for (const sense of card.element.querySelectorAll(".sense")) {
      sense.classList.toggle("found", Boolean(search?.sense.test(sense.textContent.normalize())));
    }
    const chosen = card.errors.map((error) => FILTERS.slice(1).some(wanted) && passes(error));
    card.element.querySelectorAll("li").forEach((item, position) => item.classList.toggle("chosen", chosen[position]));
    for (const role of card.element.querySelectorAll("[data-errors]")) {
      role.classList.toggle("chosen", role.dataset.errors.split(" ").some((position) => chosen[position]));
    }
  }

  // A sentence that is too wide is repeated as plain text above its drawing, which is scrolled to the chosen error.
  function layOut() {
    const frame = list.clientWidth;
    const drawings = shown.map((card) => card.element.querySelector(".srl"));
    list.classList.toggle("shrunk", shrink.checked);
    list.style.setProperty("--frame", frame);
    shown.forEach((card, at) => (card.width ??= drawings[at].firstElementChild.offsetWidth + 2));
    shown.forEach((card, at) => {
      drawings[at].style.setProperty("--width", card.width);
      card.element.querySelector(".text")?.remove();
      if (card.width <= frame) return;
      const line = Object.assign(document.createElement("p"), { className: "text", dir: drawings[at].dir });
      for (const { className, textContent } of card.words) {
        const word = Object.assign(document.createElement("b"), { className });
        word.textContent = textContent.replace(BIDI_CONTROLS, "");
        line.append(word, " ");
      }
      drawings[at].before(line);
    });
    shown.forEach((card, at) => scrollToError(card, drawings[at]));
  }

  function scrollToError(card, drawing) {
    drawing.scrollLeft = 0;
    const position = card.errors.findIndex(passes);
    const [gold, predicted] = ["missed", "wrong"].map((side) =>
      drawing.querySelector(`.${side}[data-errors~="${position}"]`)?.getBoundingClientRect(),
    );
    let { left, right } = gold ?? predicted ?? {};
    const [, , kind] = card.errors[position] ?? [];
    if (kind === "boundary" && gold && predicted) {
      const isAtLeft = Math.abs(gold.left - predicted.left) > 1;
      const edge = isAtLeft ? Math.max(gold.left, predicted.left) : Math.min(gold.right, predicted.right);
      [left, right] = [edge - 80, edge + 80];
    }
    const frame = drawing.getBoundingClientRect();
    if (left < frame.left || right > frame.right) drawing.scrollLeft = (left + right - frame.left - frame.right) / 2;
  }

  // The URL

  function changed(values) {
    const parameters = new URLSearchParams(query);
    for (const [name, value] of Object.entries(values)) value ? parameters.set(name, value) : parameters.delete(name);
    return parameters;
  }

  function fillForm() {
    for (const field of FILTERS.map((name) => form.elements[name]).filter(Boolean)) {
      const value = wanted(field.name);
      const isListed = !field.options || Array.from(field.options).some((option) => option.value === value);
      if (!isListed) field.add(new Option(value, value));
      field.value = value;
    }
    shrink.checked = Boolean(wanted("shrink"));
  }

  function record(parameters, { replace = false } = {}) {
    const isSame = String(parameters) === String(query);
    query = parameters;
    try {
      const url = Object.assign(new URL(location.href), { search: parameters, hash: "errors" });
      history.replaceState({ scroll: scrollY }, "");
      history[replace || isSame ? "replaceState" : "pushState"](null, "", url);
    } catch {
      // A report in a sandboxed frame has no history, but can still be filtered.
    }
  }

  /** Show the cards for the URL, and return whether they are still the ones wanted. */
  async function update() {
    const request = ++latest;
    list.setAttribute("aria-busy", true);
    const result = source ? await fetched() : filtered();
    if (request !== latest) return false;
    list.removeAttribute("aria-busy");
    show(result);
    return true;
  }

  // The letters of one search make one entry in the history.
  async function submit({ typed = false } = {}) {
    clearTimeout(timer);
    const values = Object.fromEntries(FILTERS.map((name) => [name, form.elements[name]?.value]));
    record(changed({ ...values, page: "" }), { replace: typed && typing });
    typing = typed;
    if ((await update()) && document.getElementById("listing").getBoundingClientRect().top < form.offsetHeight) {
      section.scrollIntoView();
    }
  }

  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (event.target.name === "search") timer = setTimeout(submit, TYPING_PAUSE, { typed: true });
    else submit();
  });
  form.addEventListener("reset", () => setTimeout(submit));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  shrink.addEventListener("change", () => {
    record(changed({ shrink: shrink.checked ? "1" : "" }), { replace: true });
    layOut();
  });
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[data-filter]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    clearTimeout(timer);
    typing = false;
    const values = new URLSearchParams(link.getAttribute("href").split("#")[0]);
    record(changed(Object.fromEntries([...FILTERS, "page"].map((name) => [name, values.get(name)]))));
    fillForm();
    count.focus({ preventScroll: true });
    section.scrollIntoView();
    await update();
  });
  addEventListener("popstate", async ({ state }) => {
    const parameters = new URLSearchParams(location.search);
    if (String(parameters) === String(query)) return;
    clearTimeout(timer);
    [query, typing] = [parameters, false];
    fillForm();
    if ((await update()) && state) scrollTo(0, state.scroll);
  });
  addEventListener("resize", () => Number(list.style.getPropertyValue("--frame")) === list.clientWidth || layOut());

  fillForm();
  show(source ? served(list) : filtered());
})();
