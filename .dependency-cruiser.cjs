/** The folders of src/, top to bottom. Each may import only the ones after it. */
const layout = [
  "cli",
  "api",
  "workflows",
  "activities",
  "agent",
  "search",
  "intake",
  "models",
  "resources",
  "analyzers",
  "programs",
  "catalog",
  "net",
  "embedded",
];

module.exports = {
  forbidden: [
    { name: "no-circles", severity: "error", from: {}, to: { circular: true } },
    ...layout.slice(1).map((folder, index) => ({
      name: `${folder}-imports-run-down`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: `^src/(${layout.slice(0, index + 1).join("|")})/` },
    })),
    {
      name: "every-folder-is-in-the-layout",
      severity: "error",
      from: { path: "^src/", pathNot: `^src/(${layout.join("|")})/` },
      to: {},
    },
    {
      name: "workflows-import-types-and-pure-rules",
      severity: "error",
      from: { path: "^src/workflows/" },
      to: {
        pathNot: ["^src/workflows/", "^src/intake/contract\\.ts$", "@temporalio/(workflow|common)"],
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "analyzers-know-no-database-or-temporal",
      severity: "error",
      from: { path: "^src/analyzers/" },
      to: { path: ["^src/(catalog|resources)/", "@temporalio", "kysely"], dependencyTypesNot: ["type-only"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
