import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { sep } from "node:path";
import { test } from "node:test";

import { Service } from "./rig/service.js";

const SOURCES = new URL("../src/", import.meta.url);

test("the program serves every file of the console as it now is", async (t) => {
  const service = new Service();
  t.after(() => service.remove());
  await service.start();
  const entries = await readdir(SOURCES, { recursive: true });
  const files = entries.filter((path) => path.includes(".")).map((it) => it.replaceAll(sep, "/"));
  assert.ok(files.includes("views/verdict.js"));
  for (const file of files) {
    const served = await fetch(
      `${service.origin}/${file === "index.html" ? "" : `console/${file}`}`,
    );
    assert.ok(served.ok, `${file} is not listed in src/http/resources/console.rs`);
    const isCurrent = (await served.text()) === (await readFile(new URL(file, SOURCES), "utf8"));
    assert.ok(isCurrent, `${file} has changed since the program was built`);
  }
});
