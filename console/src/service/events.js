// Follows an incident's server-sent events. `EventSource` cannot send a token, so this uses `fetch`.

/** @import { Place } from "../place.js" */

import { openEvents } from "./api.js";
import { pause } from "./refresher.js";
import { Refusal } from "./request.js";

const RECONNECT_MS = 2000;

/**
 * Listens until `signal` aborts. Each connection starts with a change, so none is lost in a gap.
 * @param {Place} place
 * @param {AbortSignal} signal
 * @param {{ changed: () => void, lost: (willRetry: boolean) => void }} listener
 */
export async function follow(place, signal, { changed, lost }) {
  while (!signal.aborted) {
    const failure = await listen(place, signal, changed).catch((error) => error);
    if (signal.aborted) return;
    // A user who has declined to give a token should not be asked every few seconds.
    const willRetry = !(failure instanceof Refusal && failure.wantsToken);
    lost(willRetry);
    if (!willRetry) return;
    await pause(RECONNECT_MS);
  }
}

/**
 * @param {Place} place
 * @param {AbortSignal} signal
 * @param {() => void} changed
 */
async function listen(place, signal, changed) {
  const { body } = await openEvents(place, signal);
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    if (lines.includes("event: state")) changed();
  }
}
