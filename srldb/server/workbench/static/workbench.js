"use strict";

/** Send a request, with `body` as JSON, and return the response. While the store is busy, say so and try again. */
async function send(url, { method = "GET", body } = {}) {
  const notice = document.getElementById("busy");
  const headers = { Accept: "application/json", ...(body !== undefined && { "Content-Type": "application/json" }) };
  try {
    for (;;) {
      const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
      if (response.status !== 503) return response;
      notice.textContent = "The store is busy. Trying again…";
      await new Promise((resolve) => setTimeout(resolve, 1000 * (response.headers.get("Retry-After") ?? 2)));
    }
  } finally {
    notice.textContent = "";
  }
}

// The page that says that the store is busy. Reloading a link, unlike following it, adds nothing to the history.
for (const control of document.querySelectorAll("[data-retry]")) {
  let timer;
  const retry = () => (control.form ? control.click() : location.reload());
  addEventListener("pageshow", () => (timer = setTimeout(retry, 1000 * control.dataset.retry)));
  addEventListener("beforeunload", () => clearTimeout(timer)); // a reload would cancel a link that is being followed
}

for (const field of document.querySelectorAll("textarea[data-submit]")) {
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit();
  });
}
