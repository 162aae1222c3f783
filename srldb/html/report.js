const PAGE = 20;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const cards = Array.from(document.querySelectorAll("#cards article"), (element) => ({
  element,
  errors: JSON.parse(element.dataset.errors),
  text: Array.from(element.querySelectorAll("b, .sense"), (word) => word.textContent).join(" ").toLowerCase(),
}));
let shown = PAGE;

function update() {
  const wanted = ["run", "kind", "gold", "predicted"].map((name) => form.elements[name].value);
  const text = form.elements.text.value.trim().toLowerCase();
  const fits = (error) => wanted.every((value, at) => !value || value === String(error[at]));
  const matching = cards.filter((card) => card.text.includes(text) && card.errors.some(fits));
  const visible = new Set(matching.slice(0, shown));
  for (const card of cards) card.element.hidden = !visible.has(card);
  for (const card of visible) if (!card.placed) place(card);
  document.getElementById("count").textContent = matching.length
    ? `${matching.length.toLocaleString("en")} of ${cards.length.toLocaleString("en")} propositions`
    : "No error matches.";
  more.hidden = matching.length <= shown;
}

// Scrolls a long sentence to its first error.
function place(card) {
  const drawing = card.element.querySelector(".srl");
  const error = drawing.querySelector(".missed, .wrong").getBoundingClientRect();
  const frame = drawing.getBoundingClientRect();
  if (error.right > frame.right) drawing.scrollLeft = error.left - frame.left - frame.width / 2;
  card.placed = true;
}

function restart() {
  shown = PAGE;
  update();
}

form.addEventListener("input", restart);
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
    for (const [name, value] of Object.entries({ text: "", run, kind, gold, predicted })) {
      form.elements[name].value = value ?? "";
    }
    restart();
  });
}
update();
