// The web app as a person sees it, in a real browser.
import { AxeBuilder } from "@axe-core/playwright";
import { afterAll } from "@jest/globals";
import { launchChromium } from "../../src/programs/browser/chromium.ts";

export async function useBrowser() {
  const browser = await launchChromium();
  afterAll(() => browser.close());

  /** A window with cookies of its own. `complaints` gathers its console's errors and what axe finds. */
  return async function newWindow(options = {}) {
    const context = await browser.newContext({ reducedMotion: "reduce", locale: "en-GB", ...options });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const complaints = Array.of<string>();
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", ({ message }) => complaints.push(message));

    const named =
      (role) =>
      (name, within = page) =>
        within.getByRole(role, { name, exact: true });
    return {
      ...{ page, complaints, button: named("button"), link: named("link") },
      field: (name) => page.getByLabel(new RegExp(`^${name}( \\*)?$`)).and(page.locator("input, textarea, select")),
      sees: (text, within = page) => within.getByText(text).first().waitFor(),

      audit: async () => {
        await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
        // Legacy mode spares a second window, and differs only for frames, of which the app has none.
        const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
        for (const { id, impact, nodes } of (await axe.analyze()).violations) {
          if (impact === "serious" || impact === "critical")
            complaints.push(`${id} at ${page.url()}: ${nodes[0].html}`);
        }
      },

      /** Drops files or folders from the disk, as the system's file manager does. */
      drop: async (...files) => {
        const browserSide = await context.newCDPSession(page);
        const drag = (type) =>
          browserSide.send("Input.dispatchDragEvent", {
            type,
            x: 300,
            y: 300,
            data: { items: [], files, dragOperationsMask: 1 },
          });
        await drag("dragEnter");
        await drag("dragOver");
        await page.getByText("Drop to add").waitFor();
        await drag("dragOver");
        await drag("drop");
      },
    };
  };
}
