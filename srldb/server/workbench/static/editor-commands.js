// The editor's commands, with their keys, their buttons and their help, and selecting with the mouse.

import { $, element, key } from "./editor-view.js";

// Each is [keys, help, run]. `run` is given the sentence, the index of the key that was pressed, and the event.
// prettier-ignore
const MOVES = [
  [["↑", "↓"], "Previous or next predicate", (editing, at) => editing.moveByPredicate(at ? 1 : -1)],
  [["←", "→"], "Previous or next word. The phrase around it is selected.", moveByArrow],
  [["Shift ←", "Shift →"], "Select words one by one. Dragging does the same."],
  [[",", "."], "Previous or next phrase, as with Ctrl or Alt and an arrow", (editing, at) => editing.moveByPhrase(at ? 1 : -1)],
  [["<", ">"], "Add the previous or next phrase to the selection", (editing, at) => editing.extendByPhrase(at ? 1 : -1)],
  [["f", "F"], "Next or previous flag: a doubt, a warning or a proposal", (editing, at) => editing.moveByFlag(at ? -1 : 1)],
  [["Home", "End"], "First or last word", (editing, at, event) => editing.moveTo(at ? Infinity : 1, { extend: event.shiftKey })],
  [["/"], "Go to a word by typing it", (editing) => editing.findWord()],
  [["Escape"], "Drop a selection of words", (editing) => editing.moveTo(editing.cursor)],
  [["0", "1", "t", "…"], "Give the selected phrase the role that has this key"],
];
// Each is [keys, the button's name, help, run], by the group that has its button.
// prettier-ignore
const actionsOf = (page) => ({
  edit: [
    [["p"], "Add predicate", "Add the word as a predicate or go to it, as with a double click", (editing) => editing.addPredicate()],
    [["s"], "Sense", "Choose the sense, or name a new one", (editing) => editing.chooseSense()],
    [["r"], "Other role", "Choose among all roles, or name a new one", (editing) => editing.chooseRole()],
    [["-"], "R- / C-", "Make the role a reference (R-), a continuation (C-), or neither", (editing) => editing.cyclePrefix()],
    [["Space"], "Smaller phrase", "Select the next smaller phrase around the word", (editing) => editing.narrow()],
    [["["], "Start here", "Make the nearest argument start at the word", (editing) => editing.moveEdge(0)],
    [["]"], "End here", "Make the nearest argument end at the word", (editing) => editing.moveEdge(1)],
    [["e"], "Extend predicate", "Extend the predicate to the word, such as its particle", (editing) => editing.setExtent()],
    [["x", "Delete", "Backspace"], "Remove", "Remove the role or, on the predicate, the predicate", (editing) => editing.remove()],
    [["u"], "Undo", "Undo, as with Ctrl Z", (editing) => editing.undo()],
    [["U"], "Redo", "Redo", (editing) => editing.redo()],
    [["c"], "Checked", "Mark the sentence as checked, or take the mark away", (editing) => editing.setChecked(!editing.checked)],
  ],
  proposal: [
    [["a"], "Accept here", "Accept the proposal for the phrase. On the predicate, accept its sense, or else its row.", (editing) => editing.acceptHere()],
    [["A"], "Accept all", "Accept the whole proposal", (editing) => editing.accept(editing.proposed)],
  ],
  queue: [
    [["b"], "Back", "Previous sentence", () => page.step("previous")],
    [["n"], "Skip", "Next sentence, without marking this one", () => page.step("next")],
    [["Enter"], "Checked, next", "Mark the sentence as checked, and go to the next", page.checkAndGoOn],
    [["C"], "Commit", "Review the drafts and commit them", page.review],
    [["?"], "Keys", "Show these keys", () => $("help").showModal()],
  ],
});
const LEAVING = ["b", "n", "C", "?"]; // these change nothing in the sentence, so they also work during a conflict
const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };
const KEY_POSITIONS = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" };

/**
 * Make the buttons, and listen to the keyboard and the mouse. Returns the buttons by their keys.
 * `page.editing()` is the open sentence, or null while another one is loading.
 */
export function bindCommands(page) {
  const moves = MOVES.map(([keys, help, run]) => ({ keys, help, run }));
  const actions = Object.entries(actionsOf(page)).flatMap(([group, rows]) =>
    rows.map(([keys, name, help, run]) => ({ keys, name, help, run, group, edits: !LEAVING.includes(keys[0]) })),
  );
  const commands = [...moves, ...actions];
  const perform = (command, ...details) => {
    const editing = page.editing();
    if (!editing || (page.hasConflict() && !LEAVING.includes(command.keys[0]))) return;
    if (page.readOnly && command.edits) editing.say("The workbench is read-only.");
    else command.run(editing, ...details);
  };
  const buttons = {};
  for (const command of commands) {
    const keys = command.keys.flatMap((each) => [element("kbd", {}, shown(each)), " "]);
    $("help").lastElementChild.append(element("dt", {}, keys), element("dd", {}, command.help));
  }
  for (const command of actions) {
    const [shortcut] = command.keys;
    const attributes = {
      class: shortcut === "Enter" && "primary",
      title: command.help,
      hidden: page.readOnly && command.edits,
    };
    const button = element(
      "button",
      { ...attributes, onclick: () => perform(command) },
      `${command.name} `,
      key(shown(shortcut)),
    );
    button.setAttribute("aria-keyshortcuts", shown(shortcut).replace("⇧", "Shift+"));
    document.querySelector(`[data-commands=${command.group}]`).append(button);
    buttons[shortcut] = button;
  }

  addEventListener("keydown", (event) => {
    const shortcut = shortcutOf(event);
    const command = commands.find((each) => each.run && each.keys.includes(shortcut));
    if (command) {
      event.preventDefault();
      // A key that is held down must not check one sentence after another, nor remove one predicate after another.
      if (!(event.repeat && command.edits)) perform(command, command.keys.indexOf(shortcut), event);
    } else if (shortcut && !page.hasConflict() && page.editing()?.pressRole(shortcut)) event.preventDefault();
  });
  bindMouse(page);
  return buttons;
}

const shown = (shortcut) => shortcut.replace(/^[A-Z]$/, "⇧$&");

function moveByArrow(editing, at, event) {
  const step = (at ? 1 : -1) * ($("words").dir === "rtl" ? -1 : 1);
  if (!event.ctrlKey && !event.altKey) editing.moveTo(editing.cursor + step, { extend: event.shiftKey });
  else if (event.shiftKey) editing.extendByPhrase(step);
  else editing.moveByPhrase(step);
}

/** Return the shortcut that was pressed, or nothing if the key belongs to the browser, a field or a button. */
function shortcutOf(event) {
  const name = nameOf(event);
  if (event.target.closest("input, select, dialog") || document.querySelector("dialog[open]")) return null;
  if (event.target.closest("button, a") && ["Enter", "Space"].includes(name)) return null;
  if (!(event.ctrlKey || event.altKey || event.metaKey) || event.getModifierState("AltGraph")) return name;
  if (["←", "→"].includes(name)) return event.metaKey ? null : name;
  if (event.altKey) return "[]".includes(name) ? name : null; // some keyboards have brackets only with Alt
  return { z: "u", Z: "U", y: "U" }[name];
}

/** Return a key's name, whatever Caps Lock says. On a keyboard of another script, its position names it. */
function nameOf(event) {
  const { key, code, shiftKey } = event;
  const isLatin = key.length > 1 || /[ -~]/.test(key);
  const name = isLatin ? (KEY_NAMES[key] ?? key) : (KEY_POSITIONS[code] ?? code.replace(/^(Key|Digit)/, ""));
  if (isLatin && !event.getModifierState("CapsLock")) return name;
  return name.replace(/^[a-z]$/i, (letter) => (shiftKey ? letter.toUpperCase() : letter.toLowerCase()));
}

function bindMouse(page) {
  const tokenAt = ({ clientX, clientY }) =>
    Number(document.elementFromPoint(clientX, clientY)?.closest(".word")?.dataset.token);
  $("words").addEventListener("pointerdown", (event) => {
    if (!event.button && tokenAt(event)) page.editing()?.moveTo(tokenAt(event), { extend: event.shiftKey });
  });
  $("words").addEventListener("pointermove", (event) => {
    const token = event.buttons === 1 && tokenAt(event);
    if (token && token !== page.editing()?.cursor) page.editing()?.moveTo(token, { extend: true });
  });
  $("words").addEventListener("dblclick", (event) => tokenAt(event) && page.editing()?.addPredicate());
  // After a click on a button, Enter and Space belong to the sentence again.
  $("editor").addEventListener("click", (event) => {
    const isButton = event.composedPath().some((each) => each.localName === "button");
    if (event.detail && isButton && !document.querySelector("dialog[open]")) $("words").focus({ preventScroll: true });
  });
}
