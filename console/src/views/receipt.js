// What became of one uploaded file: what was kept, and what was not and why.

/** @import { IgnoredRecords, Receipt, RejectedRecord, TopologySummary } from "#api" */

import { html } from "../dom.js";
import { Refusal } from "../service/request.js";
import { counted, messageOf, whole } from "../words.js";

/** @param {File} file */
export function pendingReceipt(file) {
  return receipt(file, "pending", "Sending…", []);
}

/**
 * @param {File} file
 * @param {unknown} error
 */
export function failureReceipt(file, error) {
  const isTaken = error instanceof Refusal && error.code === "topology_exists";
  const advice = "Choose another name, or allow replacing under “How to read the files”.";
  return receipt(file, "refused", messageOf(error), isTaken ? [advice] : []);
}

/**
 * @param {File} file
 * @param {TopologySummary} summary
 */
export function mapReceipt(file, { hosts, edges, directed, input }) {
  const size = `${counted(hosts, "host")} and ${counted(edges, directed ? "one-way edge" : "edge")}`;
  if (!input) return receipt(file, "sound", size, []);
  const { format, rejected, rejections, ignored, notes } = input;
  const remarks = [...losses(rejected, rejections, ignored), ...notes];
  return receipt(file, rejected > 0 ? "flawed" : "sound", `${size}, read as ${format}`, remarks);
}

/**
 * @param {File} file
 * @param {Receipt} answer
 */
export function alertsReceipt(file, answer) {
  const { accepted, duplicates, ignored, rejected, unmatched, format } = answer;
  const counts = Object.entries({ accepted, "known already": duplicates, ignored, rejected })
    .filter(([fate, count]) => count > 0 || fate === "accepted")
    .map(([fate, count]) => `${whole(count)} ${fate}`);
  const remarks = [
    ...losses(rejected, answer.reasons, answer.ignored_reasons),
    ...(unmatched ? [`Matching no single host of the map: ${counted(unmatched, "report")}.`] : []),
    ...answer.notes,
  ];
  const tone = rejected > 0 || unmatched || accepted + duplicates === 0 ? "flawed" : "sound";
  return receipt(file, tone, `${counts.join(", ")}, read as ${format}`, remarks);
}

/**
 * @param {number} rejected
 * @param {RejectedRecord[]} rejections The first few.
 * @param {IgnoredRecords[]} ignored
 */
function losses(rejected, rejections, ignored) {
  const unexplained = rejected - rejections.length;
  return [
    ...rejections.map(({ line, reason }) => `Line ${line} was rejected: ${reason}`),
    ...(unexplained > 0 ? [`Also rejected: ${counted(unexplained, "more record")}.`] : []),
    ...ignored.map(({ records, reason }) => `Ignored ${counted(records, "record")}: ${reason}`),
  ];
}

/**
 * @param {File} file
 * @param {"pending" | "sound" | "flawed" | "refused"} tone
 * @param {string} summary
 * @param {string[]} remarks
 */
function receipt(file, tone, summary, remarks) {
  return html(
    "article",
    { class: `receipt ${tone}` },
    html("h3", { class: "name" }, file.name),
    html("p", {}, summary),
    remarks.length > 0 && html("ul", {}, ...remarks.map((remark) => html("li", {}, remark))),
  );
}
