// Takes a network map and alert files, and shows what became of each.

import { byId, redraw } from "../dom.js";
import { here, move, visit } from "../place.js";
import { sendReports, sendTopology } from "../service/api.js";
import { alertsReceipt, failureReceipt, mapReceipt, pendingReceipt } from "./receipt.js";

const form = byId("upload", HTMLFormElement);
const mapFile = byId("map-file", HTMLInputElement);
const alertFiles = byId("alert-files", HTMLInputElement);
const topologyName = byId("topology-name", HTMLInputElement);
const incidentName = byId("incident-name", HTMLInputElement);
const receipts = byId("receipts", HTMLElement);
const send = byId("send-files", HTMLButtonElement);
const seeAnswer = byId("see-answer", HTMLButtonElement);
const leave = byId("leave-upload", HTMLButtonElement);

form.addEventListener("change", () => showButtons(false));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  send.disabled = true;
  redraw(receipts);
  const isDone = (await sendMap()) && (await sendAlerts());
  showButtons(isDone);
  (isDone ? seeAnswer : send).focus();
});
mapFile.addEventListener("change", () => {
  const [file] = mapFile.files ?? [];
  topologyName.value ||= file ? nameFor(file) : "";
});
seeAnswer.addEventListener("click", () => visit(target()));
leave.addEventListener("click", () => move({ page: undefined }));

// A file that misses its box would otherwise replace the page.
for (const kind of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    if (event.target !== mapFile && event.target !== alertFiles) event.preventDefault();
    move({ page: "upload" });
  });
}

export function resetUpload() {
  const { topology, incident } = here();
  form.reset();
  redraw(receipts);
  topologyName.value = topology ?? "";
  incidentName.value = incident ?? "default";
  leave.hidden = !topology;
  showButtons(false);
}

/** @param {boolean} isDone */
function showButtons(isDone) {
  send.disabled = !mapFile.value && !alertFiles.value;
  send.hidden = isDone && send.disabled;
  seeAnswer.hidden = !send.hidden;
}

function sendMap() {
  const mayReplace = byId("replace", HTMLInputElement).checked;
  return sendEach(mapFile, async (file) => {
    const options = optionsFor("map");
    return mapReceipt(file, await sendTopology(target().topology, file, options, mayReplace));
  });
}

function sendAlerts() {
  return sendEach(alertFiles, async (file) =>
    alertsReceipt(file, await sendReports(target(), file, optionsFor("alerts"))),
  );
}

/**
 * Resolves to whether every file went in. If not, they stay chosen for another try.
 * @param {HTMLInputElement} input
 * @param {(file: File) => Promise<HTMLElement>} upload Resolves to the file's receipt.
 */
async function sendEach(input, upload) {
  let isSound = true;
  for (const file of input.files ?? []) {
    const pending = receipts.appendChild(pendingReceipt(file));
    try {
      pending.replaceWith(await upload(file));
    } catch (error) {
      pending.replaceWith(failureReceipt(file, error));
      isSound = false;
    }
  }
  if (isSound) input.value = "";
  return isSound;
}

function target() {
  return { topology: topologyName.value.trim(), incident: incidentName.value.trim() };
}

/**
 * The fields are named after the API's parameters.
 * @param {"map" | "alerts"} file
 */
function optionsFor(file) {
  /** @type {NodeListOf<HTMLInputElement>} */
  const fields = form.querySelectorAll(`[data-for=${file}][name], [data-for=${file}] [name]`);
  const given = [...fields].map(({ name, value }) => [name, value.trim()]);
  return { format: "auto", ...Object.fromEntries(given) };
}

/**
 * A name that the service accepts, from that of a file.
 * @param {File} file
 */
function nameFor({ name }) {
  const words = name.replace(/\..*/, "").match(/[a-z\d]+/gi) ?? ["network"];
  return words.join("-").slice(0, 64);
}
