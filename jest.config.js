/** @type {import("jest").Config} */
export default {
  roots: ["test"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  injectGlobals: false,
  testTimeout: 120_000,
  maxWorkers: 2,
};
