// Chooses the rows of the chain, so that it fits one screen however large the outbreak is.

/** @import { Branch, Tree } from "./tree.js" */

import { positionOf } from "../clock.js";

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {number} depth
 * @property {Row} [parent]
 * @property {Branch} [branch] Absent in the last row, if that stands for the folded roots.
 * @property {Branch[]} folded The branches under this row that have no row of their own.
 */

/** How many hosts are shown before the user unfolds any. */
const BUDGET = 19;

/** How many more branches each unfolding shows. */
const BATCH = 10;

const ROOTS = "roots";

export class Folds {
  /**
   * How many further children the user has asked for, by the row's key. Zero folds them all.
   * @type {Map<string, number>}
   */
  #wanted = new Map();

  /**
   * @param {Tree} tree
   * @param {string | undefined} chosen A host to show, unless the user has folded it away.
   * @returns {Row[]} From top to bottom.
   */
  rows(tree, chosen) {
    const shown = overview(tree);
    for (const branch of lineage(tree.branches.get(chosen ?? ""))) shown.add(branch);

    const roots = this.#split(ROOTS, tree.roots, shown);
    /** @type {{ branch: Branch, parent?: Row }[]} */
    const waiting = roots.open.sort(byWeight).map((branch) => ({ branch }));
    /** @type {Row[]} */
    const rows = [];
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const key = keyOf(next.branch);
      const { open, folded } = this.#split(key, next.branch.children, shown);
      const row = { ...next, key, depth: next.parent ? next.parent.depth + 1 : 0, folded };
      rows.push(row);
      waiting.unshift(...open.sort(byTime).map((branch) => ({ branch, parent: row })));
    }
    if (roots.folded.length > 0) rows.push({ key: ROOTS, depth: 0, folded: roots.folded });
    return rows;
  }

  /** @param {Row} row */
  unfold({ key }) {
    this.#wanted.set(key, (this.#wanted.get(key) ?? 0) + BATCH);
  }

  /** @param {Row} row */
  fold({ key }) {
    this.#wanted.set(key, 0);
  }

  /**
   * Undoes the folds that hide `branch`.
   * @param {Branch | undefined} branch
   */
  reveal(branch) {
    for (const key of lineage(branch?.parent).map(keyOf)) {
      if (this.#wanted.get(key) === 0) this.#wanted.delete(key);
    }
  }

  /**
   * @param {string} key
   * @param {Branch[]} children
   * @param {Set<Branch>} shown
   */
  #split(key, children, shown) {
    const wanted = this.#wanted.get(key);
    if (wanted === 0) return { open: [], folded: children };
    const folded = children.filter((child) => !shown.has(child)).sort(byWeight);
    const unfolded = folded.splice(0, wanted ?? 0);
    return { open: [...children.filter((child) => shown.has(child)), ...unfolded], folded };
  }
}

/**
 * Starts with the way to the first alert, and adds the weightiest branch until the rows are used up.
 * @param {Tree} tree
 */
function overview({ roots, firstReported }) {
  const way = lineage(firstReported);
  const shown = new Set(way.length <= BUDGET / 2 ? way : []);
  while (shown.size < BUDGET) {
    const reachable = roots.concat([...shown].flatMap(({ children }) => children));
    const [best] = reachable.filter((branch) => !shown.has(branch)).sort(byWeight);
    if (!best) break;
    shown.add(best);
  }
  return shown;
}

/**
 * A branch, and then those above it.
 * @param {Branch | undefined} branch
 */
function lineage(branch) {
  const found = [];
  for (let step = branch; step; step = step.parent) found.push(step);
  return found;
}

/** @param {Branch} branch */
function keyOf({ host }) {
  return `host ${host.host}`;
}

/**
 * Likely sources come first, and then large branches.
 * @param {Branch} a
 * @param {Branch} b
 */
function byWeight(a, b) {
  return Math.floor(10 * b.entry) - Math.floor(10 * a.entry) || b.size - a.size || byTime(a, b);
}

/**
 * @param {Branch} a
 * @param {Branch} b
 */
function byTime({ host: a }, { host: b }) {
  return positionOf(a.infected) - positionOf(b.infected);
}
