// A passing message at the foot of the page.

/** @import { Child } from "../dom.js" */

import { byId, redraw } from "../dom.js";

const SHOWN_MS = 15_000;

const element = byId("toast", HTMLElement);
let timer = 0;

/** @param {Child[]} message */
export function toast(...message) {
  redraw(element, ...message);
  clearTimeout(timer);
  timer = window.setTimeout(() => redraw(element), SHOWN_MS);
}
