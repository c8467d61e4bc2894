// The bearer token: asked for when the service wants one, and kept for as long as the tab.

import { byId } from "../dom.js";

const KEY = "wormtrace-token";

const dialog = byId("token-dialog", HTMLDialogElement);
const input = byId("token", HTMLInputElement);

byId("cancel-token", HTMLButtonElement).addEventListener("click", () => dialog.close());

/**
 * Requests that are refused together share one question.
 * @type {Promise<boolean> | undefined}
 */
let question;

export function token() {
  return sessionStorage.getItem(KEY);
}

/**
 * Resolves to whether the user gave a token.
 * @param {string} complaint What was wrong with the last one, if anything.
 */
export function askForToken(complaint) {
  question ??= ask(complaint).finally(() => (question = undefined));
  return question;
}

/** @param {string} complaint */
async function ask(complaint) {
  byId("token-error", HTMLElement).textContent = complaint;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const isGiven = dialog.returnValue === "given";
  if (isGiven) sessionStorage.setItem(KEY, input.value.trim());
  input.value = "";
  return isGiven;
}
