// Drafts on their way to the store. Each waits in the browser's storage until the server has it, so neither a busy
// store, a stopped server nor a reload loses one. Sending a draft twice does no harm.

const DELAY = 400; // ms without an edit before a draft is sent
const RETRY = 1500;

export class Outbox {
  #own = new Map(); // this tab's entries by key, in case the browser has no storage
  #adopted; // the keys that earlier pages left
  #refused = new Map();
  #timer;
  #sending = Promise.resolve();
  #trouble = "";

  /** `status` is the element that says what is saved. `onSaved(entry, answer)` is called after each save. */
  constructor(store, status, onSaved = () => {}) {
    Object.assign(this, { prefix: `srldb draft ${JSON.stringify(store)} `, status, onSaved });
    this.#adopted = new Set(this.#stored().keys());
    addEventListener("beforeunload", (event) => this.#trouble && this.#waiting().length && event.preventDefault());
    addEventListener("pagehide", () => this.#waiting().forEach(([, entry]) => post(entry, true).catch(() => {})));
  }

  /** The unsent entries of all tabs. Each is `{url, draft, replaces}`. */
  get entries() {
    return [...new Map([...this.#stored(), ...this.#own]).values()];
  }

  add(entry) {
    const key = this.prefix + entry.draft.id;
    this.#own.set(key, entry);
    try {
      localStorage.setItem(key, JSON.stringify(entry));
    } catch {} // the storage is full or disabled
    for (const id of entry.replaces) this.#forget(this.prefix + id);
    this.#later(DELAY);
    this.#report();
  }

  /** Send what is waiting. Resolves to whether the store now has all of it. */
  flush() {
    const send = () => this.#sendAll();
    // The lock keeps a second tab from sending a draft again after its successor.
    const locked = () => (navigator.locks ? navigator.locks.request(this.prefix, send) : send());
    return (this.#sending = this.#sending.then(locked));
  }

  async #sendAll() {
    for (let key, entry; ([key, entry] = this.#waiting()[0] ?? []), key;) {
      const response = await post(entry).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (!answer || response.status >= 500 || response.status === 401) {
        const cause =
          response?.status === 503 ? "The store is busy." : (answer?.detail ?? "The server does not answer.");
        this.#trouble = `${cause} Your edits are kept in this browser. Trying again…`;
        this.#later(RETRY);
        this.#report();
        return false;
      }
      if (response.ok) {
        this.#forget(key);
        this.onSaved(entry, answer);
      } else
        this.#refused.set(
          key,
          `The draft of “${entry.draft.words.slice(0, 6).join(" ")}” was refused. ${answer.detail}`,
        );
      this.#trouble = "";
      this.#report();
    }
    return true;
  }

  #waiting() {
    const adopted = [...this.#stored()].filter(([key]) => this.#adopted.has(key));
    return [...adopted, ...this.#own].filter(([key]) => !this.#refused.has(key));
  }

  #stored() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      return new Map(keys.map((key) => [key, JSON.parse(localStorage[key])]));
    } catch {
      return new Map();
    }
  }

  #forget(key) {
    this.#own.delete(key);
    this.#refused.delete(key);
    try {
      localStorage.removeItem(key);
    } catch {}
  }

  #later(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), delay);
  }

  #report() {
    const [key, refusal] = [...this.#refused][0] ?? [];
    const text = this.#trouble || refusal || (this.#waiting().length ? "Saving…" : "Draft saved");
    this.status.className = this.#trouble || refusal ? "notice warning" : "dim";
    if (this.status.firstChild?.data !== text) this.status.textContent = text;
    if (text === refusal && !this.status.children.length) {
      const onclick = () => (this.#forget(key), this.#report());
      this.status.append(" ", Object.assign(document.createElement("button"), { textContent: "Discard it", onclick }));
    }
  }
}

function post({ url, draft, replaces }, keepalive = false) {
  const headers = { Accept: "application/json", "Content-Type": "application/json" };
  return fetch(url, { method: "POST", headers, body: JSON.stringify({ draft, replaces }), keepalive });
}
