// What each browser test starts from: a service of its own, and a page that may do nothing amiss.

/** @import { TestContext } from "node:test" */
/** @import { Locator, Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after } from "node:test";

import { launchChromium } from "./browser.js";
import { Service } from "./service.js";

const PATIENCE_MS = 60_000;

const browser = await launchChromium();
after(() => browser.close());

/**
 * The test fails if the page throws, breaks its security policy, runs `alert` or calls elsewhere.
 * @param {TestContext} test
 * @param {string} origin
 */
export async function newPage(test, origin) {
  // Times must be in UTC, whatever the zone of the browser.
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    timezoneId: "America/Chicago",
  });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("console", (line) => /policy|trusted/i.test(line.text()) && faults.push(line.text()));
  page.on("request", (sent) => new URL(sent.url()).origin !== origin && faults.push(sent.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * @param {TestContext} test
 * @param {Parameters<Service["load"]>[0]} [outbreak]
 * @param {Record<string, string>} [settings]
 */
export async function begin(test, outbreak, settings) {
  const service = new Service(settings);
  test.after(() => service.remove());
  await service.start();
  if (outbreak) await service.load(outbreak);
  const page = await newPage(test, service.origin);
  await page.goto(service.origin);
  return { service, page };
}

/**
 * Waits until `place` shows the text.
 * @param {Locator} place
 * @param {string | RegExp} hasText
 */
export function shows(place, hasText) {
  return place.filter({ hasText }).first().waitFor();
}

/**
 * A host's row in the chain.
 * @param {Page} page
 * @param {string} host
 */
export function rowOf(page, host) {
  return page.getByRole("treeitem").filter({ has: page.getByText(host, { exact: true }) });
}

/** @param {Page} page */
export function sourceOf(page) {
  return page.locator("#verdict .source .headline");
}
