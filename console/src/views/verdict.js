// The answer itself: the likely source, how sure that is, and how it compares with the first alert.

/** @import { Candidate, EvidenceSummary, FirstReport, SourceAnswer } from "#api" */

import { roughly, when } from "../clock.js";
import { html } from "../dom.js";
import { here, move } from "../place.js";
import { ask } from "../service/api.js";
import { counted, percent, whole } from "../words.js";
import { Panel } from "./panel.js";
import { empty, hostLink, hostRow, meter, muted } from "./parts.js";

const CANDIDATES = 5;
const MAX_EFFORT = 64;
const LONG_NAME = 24;

/** A second entry point is mentioned once it is this probable. */
const WORTH_MENTION = 0.2;

export const verdict = new Panel(
  "verdict",
  (place, signal) => ask("source", place, CANDIDATES, signal),
  render,
);

/** @param {SourceAnswer} answer */
function render(answer) {
  const [best] = answer.candidates;
  if (!best) return [nothingYet(), answer.evidence.reports > 0 && warnings(answer)];
  const first = answer.earliest_report;
  const columns = [source(answer, best), first && firstAlert(answer, first, best), rivals(answer)];
  return [html("div", { class: "columns" }, ...columns), warnings(answer)];
}

function nothingYet() {
  const add = { class: "primary", "data-key": "add", click: () => move({ page: "upload" }) };
  return empty(
    html("strong", {}, "No alert points to a host yet"),
    "The answer appears here as soon as one does.",
    html("button", add, "Add alerts"),
  );
}

/**
 * @param {SourceAnswer} answer
 * @param {Candidate} best
 */
function source(answer, best) {
  const probability = best.probability ?? 0;
  const { tone, label } = confidence(probability, hasAgreed(answer));
  return html(
    "div",
    { class: `source ${tone}` },
    html("h2", {}, "Most likely source"),
    headline(best.host, "source"),
    html(
      "p",
      { class: "confidence" },
      html("strong", {}, percent(probability)),
      html("span", { class: "badge" }, label),
    ),
    muted(
      best.infected && `Infected ${roughly(best.infected)}. `,
      !best.reported && "No sensor has reported it.",
    ),
    entryPoints(answer),
  );
}

/**
 * @param {string} host
 * @param {string} role
 */
function headline(host, role) {
  return html(
    "p",
    { class: host.length > LONG_NAME ? "headline long" : "headline" },
    hostLink(host, role),
  );
}

/**
 * @param {number} probability
 * @param {boolean} agreed
 */
function confidence(probability, agreed) {
  if (!agreed) return { tone: "doubtful", label: "Unsettled: sampling has not converged" };
  if (probability >= 0.9) return { tone: "firm", label: "Very likely" };
  if (probability >= 0.6) return { tone: "firm", label: "Likely" };
  if (probability >= 0.3) return { tone: "doubtful", label: "Uncertain: check before acting" };
  return { tone: "doubtful", label: "No clear source yet" };
}

/** @param {SourceAnswer} answer */
function entryPoints({ entry_points: counts }) {
  const several = (counts ?? []).filter(({ count }) => count > 1);
  const chance = several.reduce((sum, { probability }) => sum + probability, 0);
  const text = `It may have come in at several hosts: the chance is ${percent(chance)}.`;
  return chance >= WORTH_MENTION && html("p", { class: "caution" }, text);
}

/**
 * @param {SourceAnswer} answer
 * @param {FirstReport} first
 * @param {Candidate} best
 */
function firstAlert(answer, first, best) {
  const doubt = answer.false_alarms?.find(
    ({ host, tick }) => host === first.host && tick === first.tick,
  );
  const comparison = first.host === best.host ? "the same host" : "chance of being the source";
  return html(
    "div",
    { class: "first-alert" },
    html("h2", {}, "First alert"),
    headline(first.host, "first"),
    html(
      "p",
      { class: "confidence" },
      html("strong", {}, percent(first.probability ?? 0)),
      html("span", {}, comparison),
    ),
    muted(
      `Reported at ${when(first)}. `,
      doubt && `The chance that this alert is false is ${percent(doubt.probability)}.`,
    ),
  );
}

/** @param {SourceAnswer} answer */
function rivals({ candidates, credible_set: credible }) {
  const rows = candidates
    .filter(({ probability }, rank) => rank < 2 || (probability ?? 0) >= 0.01)
    .map((found) => hostRow(found, meter(found.probability ?? 0)));
  const size = credible?.hosts.length ?? 0;
  const holders = size === 1 ? "One host holds" : `${counted(size, "host")} hold`;
  return html(
    "div",
    { class: "rivals" },
    html("h2", {}, "Candidates"),
    html("ol", { class: "hosts" }, ...rows),
    credible && muted(`${holders} ${whole(100 * credible.level)}% of the probability.`),
  );
}

/** @param {SourceAnswer} answer */
function warnings(answer) {
  const notes = [...answer.warnings, ...evidenceNotes(answer.evidence)];
  if (notes.length === 0) return null;
  const items = notes.map((note) => html("li", {}, note));
  return html(
    "div",
    { class: "warnings", role: "note", "aria-label": "Before you act" },
    html("strong", {}, "Before you act"),
    html("ul", { "data-scroll": "" }, ...items),
    !hasAgreed(answer) && sampleLonger(),
  );
}

/** @param {EvidenceSummary} evidence */
function evidenceNotes({ signatures, unmatched, ambiguous }) {
  const strangers = [...unmatched.names, ...ambiguous.names].map(({ name }) => `“${name}”`);
  const rules = signatures.names.map(({ name, reports }) => `“${name}” (${whole(reports)})`);
  return [
    strangers.length > 0 && `Names that match no single host include ${strangers.join(", ")}.`,
    signatures.count > 1 &&
      `The alerts come from ${whole(signatures.count)} rules, and any that is not about this worm ` +
        `misleads the answer: ${rules.join(", ")}.`,
  ].filter(Boolean);
}

function sampleLonger() {
  const effort = 4 * Number(here().effort ?? 1);
  const click = () => move({ effort: String(effort) });
  const attributes = { class: "small", "data-key": "effort", click };
  return effort <= MAX_EFFORT && html("button", attributes, "Sample longer");
}

/** @param {SourceAnswer} answer */
function hasAgreed({ inference }) {
  return inference?.sampling.agreed ?? true;
}
