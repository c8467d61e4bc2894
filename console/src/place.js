// What the console shows. It lives in the URL's fragment, so that a view can be shared.

/**
 * @typedef {object} Place
 * @property {string} [topology]
 * @property {string} [incident]
 * @property {string} [at] Answers use the evidence up to this tick or time only.
 * @property {string} [effort]
 * @property {string} [host] The host whose details are open.
 * @property {string} [page] `upload`, or else the incident is shown.
 */

/** @returns {Place} */
export function here() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Place} place */
export function visit(place) {
  location.hash = queryOf(place);
}

/** @param {Place} changes */
export function move(changes) {
  visit({ ...here(), ...changes });
}

/**
 * Moves without adding to the browser's history.
 * @param {Place} changes
 */
export function adjust(changes) {
  location.replace(`#${queryOf({ ...here(), ...changes })}`);
}

/** @param {Record<string, string | number | undefined>} values Empty ones are left out. */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}
