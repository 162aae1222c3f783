const PAGE = 20;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const list = document.getElementById("cards");
const form = document.getElementById("filters");
const more = document.getElementById("more");
const cards = Array.from(list.children, (element) => ({
  element,
  errors: JSON.parse(element.dataset.errors),
  words: Array.from(element.querySelectorAll("b, .sense"), (word) => word.textContent.toLowerCase()),
}));
let shown = PAGE;

function update() {
  const wanted = ["run", "kind", "gold", "predicted", "change"].map((name) => form.elements[name].value);
  const space = UNSPACED.test(form.elements.text.value) ? "" : " ";
  const text = form.elements.text.value.trim().toLowerCase().replace(/\s+/g, space);
  const fits = (error) => wanted.every((value, at) => !value || value === String(error[at]));
  const matching = cards.filter((card) => card.words.join(space).includes(text) && card.errors.some(fits));
  const visible = new Set(matching.slice(0, shown));
  for (const card of cards) card.element.hidden = !visible.has(card);
  list.classList.toggle("whole", form.elements.whole.checked);
  for (const card of visible) if (!card.placed) place(card);
  document.getElementById("count").textContent = matching.length
    ? `${matching.length.toLocaleString("en")} of ${cards.length.toLocaleString("en")} proposition${cards.length === 1 ? "" : "s"}`
    : cards.length ? "No error matches." : "There are no errors to show.";
  more.hidden = matching.length <= shown;
}

// A sentence that is too wide is repeated as plain text above its drawing, which is scrolled to the first error.
function place(card) {
  const drawing = card.element.querySelector(".srl");
  const width = drawing.firstElementChild.offsetWidth + 2;
  drawing.style.setProperty("--width", width);
  if (width > list.clientWidth) {
    const line = Object.assign(document.createElement("p"), { className: "text" });
    for (const word of drawing.querySelectorAll("b")) line.append(word.className ? word.cloneNode(true) : word.textContent, " ");
    drawing.before(line);
  }
  const error = drawing.querySelector(".missed, .wrong").getBoundingClientRect();
  const frame = drawing.getBoundingClientRect();
  if (error.right > frame.right) drawing.scrollLeft = error.left - frame.left - frame.width / 2;
  card.placed = true;
}

function restart() {
  shown = PAGE;
  update();
}

form.addEventListener("input", (event) => (event.target.name === "whole" ? update() : restart()));
form.addEventListener("reset", () => setTimeout(restart));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  shown += PAGE;
  update();
});
for (const link of document.querySelectorAll("[data-cell]")) {
  link.addEventListener("click", () => {
    const [run, gold, predicted] = JSON.parse(link.dataset.cell);
    const kind = gold === null ? "spurious" : predicted === null ? "missed" : "label";
    for (const [name, value] of Object.entries({ text: "", change: "", run, kind, gold, predicted })) {
      form.elements[name].value = value ?? "";
    }
    restart();
  });
}
new ResizeObserver(() => list.style.setProperty("--frame", list.clientWidth)).observe(form);
list.style.setProperty("--frame", list.clientWidth);
update();
