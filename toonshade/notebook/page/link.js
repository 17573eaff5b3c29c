// The conversation with Python. One request is under way at a time. Changes made meanwhile are
// merged into the next, so stale values are never drawn and the last one always is.

const SETTLE_MS = 150; // of stillness, after which a draft is drawn again at full quality

class Link {
  #model;
  #name = Math.random().toString(36).slice(2);
  #count = 0;
  #awaited = null;
  #next = null;
  #settling = 0;

  constructor(model, onWaiting) {
    this.#model = model;
    this.onWaiting = onWaiting;
  }

  get idle() {
    return !this.#awaited && !this.#next;
  }

  set(name, value) {
    this.#change((next) => (next.params = { ...next.params, [name]: value }));
  }

  turn(azimuth, elevation) {
    this.#change((next) => {
      const [a, e] = next.turn ?? [0, 0];
      next.turn = [a + azimuth, e + elevation];
    });
  }

  zoom(factor) {
    this.#change((next) => (next.zoom = (next.zoom ?? 1) * factor));
  }

  light(direction) {
    this.#change((next) => (next.light = direction));
  }

  reset() {
    this.#next = null;
    this.#change((next) => (next.reset = true));
  }

  received(frame) {
    if (frame.reply !== this.#awaited) return;
    this.#awaited = null;
    this.#send();
  }

  #change(edit) {
    this.#next = { ...this.#next, draft: true };
    edit(this.#next);
    this.#send();
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#next = { ...this.#next, draft: false };
      this.#send();
    }, SETTLE_MS);
  }

  #send() {
    if (!this.#awaited && this.#next) {
      this.#awaited = `${this.#name}-${++this.#count}`;
      this.#model.send({ ...this.#next, id: this.#awaited });
      this.#next = null;
    }
    this.onWaiting(!this.idle);
  }
}
