import { defineConfig } from "vite";

export default defineConfig({
  base: "/app/",
  // src/api/web-app.ts puts a new nonce in its place for each request.
  html: { cspNonce: "__NONCE__" },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The page's policy allows no data: URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1500,
    // Libraries mark their modules "use client", which means nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false, bundlerTimings: false } },
  },
});
