// Takes a network map and alert files, and shows what became of each.

/** @import { FileKind } from "./options.js" */
/** @import { Upload } from "./receipt.js" */

import { byId, redraw } from "../dom.js";
import { here, move, visit } from "../place.js";
import { sendReports, sendTopology } from "../service/api.js";
import { optionsFor } from "./options.js";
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

/**
 * The options with which each alert file went into each incident.
 * @type {Map<string, string>}
 */
const readings = new Map();

form.addEventListener("change", () => showButtons(false));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  send.disabled = true;
  redraw(receipts);
  const isDone =
    (await sendEach(mapFile, "map", sendMap)) && (await sendEach(alertFiles, "alerts", sendAlerts));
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

/** @param {Upload} upload */
async function sendMap(upload) {
  const mayReplace = byId("replace", HTMLInputElement).checked;
  const { topology } = target();
  return mapReceipt(
    upload,
    await sendTopology(topology, upload.file, optionsFor("map"), mayReplace),
  );
}

/** @param {Upload} upload */
async function sendAlerts(upload) {
  const { file } = upload;
  const options = optionsFor("alerts");
  const key = JSON.stringify([target(), file.name, file.size]);
  const reading = JSON.stringify(options);
  // With another time zone, say, each alert would count twice, once at a wrong time.
  if ((readings.get(key) ?? reading) !== reading) {
    throw new Error(
      "This incident holds the file already, read in another way, and those reports would stay. " +
        "Give the incident a new name.",
    );
  }
  const answer = await sendReports(target(), file, options);
  if (answer.accepted > 0) readings.set(key, reading);
  return alertsReceipt(upload, answer);
}

/**
 * Resolves to whether every file went in. Those that did not stay chosen for another try.
 * @param {HTMLInputElement} input
 * @param {FileKind} kind
 * @param {(upload: Upload) => Promise<HTMLElement>} sendOne Resolves to the file's receipt.
 */
async function sendEach(input, kind, sendOne) {
  const refused = new DataTransfer();
  for (const file of input.files ?? []) {
    const upload = { file, kind };
    const pending = receipts.appendChild(pendingReceipt(upload));
    try {
      pending.replaceWith(await sendOne(upload));
    } catch (error) {
      pending.replaceWith(failureReceipt(upload, error));
      refused.items.add(file);
    }
  }
  input.files = refused.files;
  return refused.files.length === 0;
}

function target() {
  return { topology: topologyName.value.trim(), incident: incidentName.value.trim() };
}

/**
 * A name that the service accepts, from that of a file.
 * @param {File} file
 */
function nameFor({ name }) {
  const words = name.replace(/\..*/, "").match(/[a-z\d]+/gi) ?? ["network"];
  return words.join("-").slice(0, 64);
}
