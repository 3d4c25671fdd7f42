/** @type {import("jest").Config} */
const shared = {
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  injectGlobals: false,
};

/** @type {import("jest").Config} */
export default {
  projects: [
    { ...shared, roots: ["test/analyzers", "test/faults", "test/net", "test/resources", "test/rules"] },
    {
      ...shared,
      roots: ["test/service"],
      globalSetup: "./test/support/start-servers.js",
      globalTeardown: "./test/support/stop-servers.js",
    },
  ],
  testTimeout: 180_000,
  maxWorkers: 2,
};
