// The bar at the top: which incident is shown, whether it is live, and the theme.

import { byId, html, redraw } from "../dom.js";
import { here, move, visit } from "../place.js";

const THEME_KEY = "wormtrace-theme";

const topologies = byId("topologies", HTMLSelectElement);
const incidents = byId("incidents", HTMLSelectElement);
const themeButton = byId("theme", HTMLButtonElement);

topologies.addEventListener("change", () => visit({ topology: topologies.value }));
incidents.addEventListener("change", () =>
  visit({ topology: here().topology, incident: incidents.value }),
);
byId("add-files", HTMLButtonElement).addEventListener("click", () => move({ page: "upload" }));
themeButton.addEventListener("click", () => {
  localStorage.setItem(THEME_KEY, otherTheme());
  applyTheme();
});

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
systemIsDark.addEventListener("change", applyTheme);
applyTheme();

/** @param {{ name: string }[]} known */
export function showTopologies(known) {
  offer(topologies, known, here().topology ?? "");
}

/** @param {{ name: string }[]} known */
export function showIncidents(known) {
  offer(incidents, known, here().incident ?? "default");
}

/** @param {"Connecting" | "Live" | "Connection lost"} state */
export function showConnection(state) {
  const element = byId("connection", HTMLElement);
  // Screen readers announce every assignment, even of the same words.
  if (element.textContent !== state) element.dataset.state = element.textContent = state;
}

/**
 * @param {HTMLSelectElement} select
 * @param {{ name: string }[]} known
 * @param {string} chosen
 */
function offer(select, known, chosen) {
  const names = [...new Set([...known.map(({ name }) => name), chosen])];
  const offered = [...select.options].map(({ value }) => value);
  // New options would disturb a list that is open.
  if (String(names) !== String(offered)) {
    redraw(select, ...names.map((name) => html("option", {}, name)));
  }
  if (select.value !== chosen) select.value = chosen;
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
  themeButton.textContent = otherTheme() === "dark" ? "Dark theme" : "Light theme";
}

function otherTheme() {
  const theme = localStorage.getItem(THEME_KEY) ?? (systemIsDark.matches ? "dark" : "light");
  return theme === "dark" ? "light" : "dark";
}
