// The pages of drafts. They first save what the editor could not, and they keep a message that is being typed.

import { Outbox } from "./outbox.js";

const status = document.getElementById("saving");
if (!("readOnly" in status.dataset)) {
  const outbox = new Outbox(status.dataset.store, status, () =>
    outbox.flush().then((done) => done && location.replace(location.href)),
  );
  outbox.flush();
}

const key = `srldb message ${location.pathname}`;
const message = document.querySelector("[name=message]");
if (document.getElementById("committed") && sessionStorage.getItem(`${key} sent`)) sessionStorage.removeItem(key);
sessionStorage.removeItem(`${key} sent`);
if (message) {
  message.value ||= sessionStorage.getItem(key) ?? "";
  message.addEventListener("input", () => sessionStorage.setItem(key, message.value));
  // Enter may still be held down from checking the last sentence.
  message.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  message.form.addEventListener("submit", () => sessionStorage.setItem(`${key} sent`, "yes"));
}
