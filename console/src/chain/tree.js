// The likeliest tree of infections, from the hosts and links of `/spread`.

/** @import { SpreadAnswer, SpreadHost } from "#api" */

import { positionOf } from "../clock.js";

/** @typedef {"reported" | "inferred" | "false"} Kind */

/**
 * A host, with all that it led to.
 * @typedef {object} Branch
 * @property {SpreadHost} host
 * @property {Kind} kind
 * @property {Branch} [parent]
 * @property {number} link The chance that the parent infected it.
 * @property {Branch[]} children
 * @property {number} size How many hosts the branch holds, its own included.
 * @property {number} entry The highest chance of being the source among them.
 */

/**
 * @typedef {object} Tree
 * @property {Branch[]} roots
 * @property {Map<string, Branch>} branches By their host's name.
 * @property {Branch} [firstReported]
 */

/** A host that may be the source is drawn, even if it is more likely healthy. */
const LEAST_ENTRY = 0.05;

/**
 * Unreported hosts that are probably healthy are left out, unless they lead to one that is kept.
 * @param {Pick<SpreadAnswer, "hosts" | "links">} spread
 * @returns {Tree}
 */
export function growTree({ hosts, links }) {
  const all = new Map(hosts.map((host) => [host.host, sprout(host)]));
  for (const { source, target, probability, likeliest } of links) {
    const [parent, child] = [all.get(source), all.get(target)];
    if (!likeliest || !parent || !child || child.kind === "false") continue;
    Object.assign(child, { parent, link: probability });
    parent.children.push(child);
  }

  const roots = [...all.values()].filter(({ parent }) => !parent);
  for (const branch of withDescendants(roots).reverse()) {
    branch.children = branch.children.filter(matters);
    for (const child of branch.children) {
      branch.size += child.size;
      branch.entry = Math.max(branch.entry, child.entry);
    }
  }
  const kept = roots.filter(matters);
  const branches = withDescendants(kept);
  return {
    roots: kept,
    branches: new Map(branches.map((branch) => [branch.host.host, branch])),
    firstReported: firstReported(branches),
  };
}

/**
 * Whether the host's first alert is probably false. The worm may still have reached it later.
 * @param {Branch} branch
 */
export function hasFalseAlarm({ kind, host }) {
  return kind === "false" || (host.false_alarm ?? 0) >= 0.5;
}

/**
 * Parents come before their children.
 * @param {Branch[]} branches
 */
export function withDescendants(branches) {
  const found = [...branches];
  for (const { children } of found) {
    for (const child of children) found.push(child);
  }
  return found;
}

/**
 * @param {SpreadHost} host
 * @returns {Branch}
 */
function sprout(host) {
  const ifReported = host.probability < 0.5 ? "false" : "reported";
  const kind = host.reported ? ifReported : "inferred";
  return { host, kind, link: 0, children: [], size: 1, entry: host.entry };
}

/** @param {Branch[]} branches */
function firstReported(branches) {
  const reports = branches.flatMap((branch) => {
    const report = branch.host.first_report;
    return report ? { branch, position: positionOf(report) } : [];
  });
  return reports.sort((a, b) => a.position - b.position)[0]?.branch;
}

/** @param {Branch} branch */
function matters({ host, children }) {
  return (
    children.length > 0 || host.reported || host.probability >= 0.5 || host.entry >= LEAST_ENTRY
  );
}
