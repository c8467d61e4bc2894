// A card that shows one answer, and says so when that answer is on its way, behind or lost.

/** @import { Basis } from "#api" */
/** @import { Child } from "../dom.js" */
/** @import { Place } from "../place.js" */

import { when } from "../clock.js";
import { byId, html, redraw } from "../dom.js";
import { here } from "../place.js";
import { pause, Refresher } from "../service/refresher.js";
import { messageOf } from "../words.js";

/** @template {Basis} Answer */
export class Panel {
  body = html("div", { class: "body" });
  #card;
  #progress = html("p", { class: "progress" });
  #failure = html("p", { class: "error", role: "alert" });
  #refresher = new Refresher((signal) => this.#update(signal));
  #load;
  #render;
  /** @type {Answer | undefined} */
  #answer;

  /**
   * @param {string} id
   * @param {(place: Place, signal: AbortSignal) => Promise<Answer>} load
   * @param {(answer: Answer) => Child[]} render
   */
  constructor(id, load, render) {
    this.#card = byId(id, HTMLElement);
    this.#card.append(this.#failure, this.body, this.#progress);
    this.#load = load;
    this.#render = render;
  }

  /** The evidence has changed. The last answer stays until the next is in. */
  refresh() {
    this.#refresher.refresh();
  }

  /** The question has changed. The last answer stays, but faded. */
  restart() {
    this.body.classList.add("outdated");
    this.#refresher.restart();
  }

  /** The last answer is about something else altogether. */
  clear() {
    this.#refresher.stop();
    this.#answer = undefined;
    this.#card.ariaBusy = "false";
    redraw(this.body);
    redraw(this.#failure);
  }

  redraw() {
    if (this.#answer) redraw(this.body, ...this.#render(this.#answer));
  }

  /** @param {AbortSignal} signal */
  async #update(signal) {
    this.#card.ariaBusy = "true";
    this.#progress.textContent = progress(this.#answer);
    try {
      const answer = await this.#load(here(), signal);
      // A button that is replaced while it is pressed loses its click.
      while (this.body.matches(":active")) await pause(50);
      signal.throwIfAborted();
      this.#answer = answer;
      this.redraw();
      this.body.classList.remove("outdated");
      redraw(this.#failure);
    } catch (error) {
      if (signal.aborted) return;
      this.body.classList.add("outdated");
      const retry = { class: "small", "data-key": "retry", click: () => this.restart() };
      redraw(this.#failure, messageOf(error), html("button", retry, "Try again"));
    }
    this.#card.ariaBusy = "false";
  }
}

/** @param {Basis | undefined} shown */
function progress(shown) {
  if (!shown) return "Weighing the evidence…";
  return shown.tick === null ? "Updating…" : `Updating… showing ${when(shown)}`;
}
