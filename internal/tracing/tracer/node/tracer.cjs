// Flightdeck's tracer for Node.js, loaded by --require. It reports HTTP calls and, if asked, which functions ran for them.
"use strict";

const packageManager = /[\\/](npm|npx|yarn|pnpm|corepack)(-cli)?(\.c?js)?$/;

if (process.env.FLIGHTDECK_HOPS_TOKEN && require("node:worker_threads").isMainThread && !packageManager.test(process.argv[1] ?? "")) {
  try {
    require("./http.cjs").install();
    require("./fetch.cjs").install();
    require("./opentelemetry.cjs").install();
    if (process.env.FLIGHTDECK_HOPS_ROOT) require("./execution.cjs").install();
  } catch (failure) {
    process.stderr.write(`Flightdeck cannot trace this process: ${failure}\n`);
  }
}
