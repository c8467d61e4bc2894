// The symbols of the chain, and their legend. Each differs in shape, not only in colour.

import { html, svg } from "../dom.js";

const SHAPES = {
  reported: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  inferred: "M0-5.5 5.5 0 0 5.5-5.5 0z",
  false: "M-4-4 4 4M4-4-4 4",
  source: "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0",
  alert: "M0-5v10",
  span: "M-7 0h14",
  guess: "M-9 0h18",
  folded: "M-6-1v2M-2-3v6M2-5v10M6-3v6",
};

/** @typedef {keyof typeof SHAPES} Shape */

/**
 * Centred on the origin.
 * @param {Shape} shape
 */
export function mark(shape) {
  return svg("path", { class: `mark ${shape}`, d: SHAPES[shape] });
}

/** @param {Shape} shape */
export function icon(shape) {
  return svg(
    "svg",
    { class: "icon", viewBox: "-10 -10 20 20", "aria-hidden": "true" },
    mark(shape),
  );
}

/**
 * @param {Shape} shape
 * @param {string} text
 */
export function legendEntry(shape, text) {
  return html("li", {}, icon(shape), text);
}
