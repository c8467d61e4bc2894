// Pictures of the console with 10, 500 and 5,000 infected hosts in both themes, to be looked at.

import { launchChromium } from "./rig/browser.js";
import { companyOutbreak } from "./rig/outbreaks.js";
import { Service } from "./rig/service.js";

const directory = process.argv[2] ?? "../target/screenshots";

const browser = await launchChromium();
for (const size of [10, 500, 5000]) {
  const service = new Service();
  try {
    await service.start();
    await service.load(companyOutbreak(size));
    const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
    page.setDefaultTimeout(300_000);
    await page.goto(service.origin);
    await page.getByRole("tree").waitFor();
    await page.locator("main:visible:not(:has([aria-busy=true]))").waitFor();
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${directory}/${size}-${colorScheme}.png`, fullPage: true });
    }
    await page.close();
  } finally {
    await service.remove();
  }
}
await browser.close();
