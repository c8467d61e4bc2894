// Pictures of the console with 10, 500 and 5,000 infected hosts in both themes, to be looked at,
// and of the demo, for the docs.

import { launchChromium } from "./rig/browser.js";
import { companyOutbreak } from "./rig/outbreaks.js";
import { launch, Service } from "./rig/service.js";

const directory = process.argv[2] ?? "../target/screenshots";

const browser = await launchChromium();
for (const size of [10, 500, 5000]) {
  const service = new Service();
  try {
    await service.start();
    await service.load(companyOutbreak(size));
    await picture(service.origin, String(size));
  } finally {
    await service.remove();
  }
}
const demo = await launch(["demo"]);
await picture(await demo.printed(/http:\S+#\S+/), "demo").finally(() => demo.stop());
await browser.close();

/**
 * @param {string} address
 * @param {string} name
 */
async function picture(address, name) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 960 } });
  page.setDefaultTimeout(300_000);
  await page.goto(address);
  await page.getByRole("tree").waitFor();
  await page.locator("main:visible:not(:has([aria-busy=true]))").waitFor();
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${directory}/${name}-${colorScheme}.png`, fullPage: true });
  }
  await page.close();
}
