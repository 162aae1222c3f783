// A list to choose from by typing, for senses, labels and words.

import { $, element, text } from "./editor-view.js";

/**
 * `optionsFor(typed)` returns options, each `{name, detail, more, choose}`. `search(typed)` may add others later.
 * The option at `first` is chosen at the start.
 */
export function openPalette(title, optionsFor, { first = 0, search } = {}) {
  const [dialog, input, list] = [$("palette"), $("palette-input"), $("palette-options")];
  let options, at;
  const choose = (option) => {
    dialog.close();
    $("words").focus({ preventScroll: true });
    option.choose();
  };
  const mark = (index) => {
    at = index;
    [...list.children].forEach((each, other) => each.setAttribute("aria-selected", other === at));
    list.children[at]
      ? input.setAttribute("aria-activedescendant", `option-${at}`)
      : input.removeAttribute("aria-activedescendant");
    list.children[at]?.scrollIntoView({ block: "nearest" });
  };
  const fill = (index) => {
    options = optionsFor(input.value.trim());
    const row = (each, number) => {
      const attributes = { id: `option-${number}`, role: "option", onclick: () => choose(each) };
      return element(
        "div",
        attributes,
        element("b", {}, text(each.name)),
        " ",
        text(each.detail),
        each.more && element("small", {}, text(each.more)),
      );
    };
    list.replaceChildren(...options.map(row));
    mark(index);
  };
  input.oninput = async () => {
    const typed = input.value;
    fill(0);
    if (!search || !typed.trim()) return;
    await search(typed.trim());
    if (dialog.open && input.value === typed && at === 0) fill(0);
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !options.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    step ? mark((at + step + options.length) % options.length) : choose(options[at]);
  };
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  $("palette-title").replaceChildren(text(title));
  input.value = "";
  // It opens below the sentence, which must stay readable.
  const { bottom, left } = $("words").getBoundingClientRect();
  dialog.style.setProperty("--top", `${Math.max(8, Math.min(bottom + 4, innerHeight - 240))}px`);
  dialog.style.setProperty("--left", `${left}px`);
  dialog.showModal();
  fill(Math.max(first, 0));
}
