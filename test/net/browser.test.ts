import { createSocket } from "node:dgram";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import sharp from "sharp";
import { createBrowser, requireFitting } from "../../src/programs/browser.ts";
import { useChromium } from "../support/chromium.ts";
import { answer, html, networkOf, neverEnding, PRIVATE, PUBLIC, redirect, useSite } from "../support/sites.ts";

const [site, chromium] = [await useSite(), await useChromium()];
const browser = createBrowser({ program: chromium.program, atOnce: 1 });
const page = (path, respond) => site.serve(path, respond, "public.test");
const render = (url, visit = {}, network = networkOf(), signal = new AbortController().signal) =>
  browser.render(network, { url, width: 400, fullPage: true, seconds: 100, ...visit }, signal);
const refusal = (origin) =>
  `${origin} is at a private or reserved address. An operator can allow it in XIXO_PRIVATE_ORIGINS.`;

test("a page is rendered with its scripts, cut off at 20,000 pixels, and the browser calls no other host", async () => {
  page("/words", answer("from a script"));
  const url = page(
    "/tall",
    html(`<title>Tall</title><body style="height: 30000px; width: 3000px"><p hidden>unseen</p>
      <form><input name=name><input name=email><input name=address><input name=city><input type=password></form>
      <script>String.prototype.slice = () => "forged";
      fetch("/words").then((reply) => reply.text()).then((words) => document.body.append(words))</script>`),
  );
  const network = networkOf();
  const { png, ...rendered } = await render(page("/moved", redirect(url)), {}, network);
  expect(rendered).toEqual({ url, title: "Tall", text: expect.stringMatching(/^\s*from a script$/), refused: [] });
  expect(await sharp(png).metadata()).toMatchObject({ format: "png", width: 400, height: 20_000 });
  expect([...new Set(network.asked)]).toEqual(["public.test"]);

  const [flags] = chromium.launches();
  expect(flags).toContain("--site-per-process");
  expect(flags).not.toContain("--disable-web-security");
  expect(flags.includes("--no-sandbox")).toBe(process.getuid?.() === 0);
});

test("a page gets nothing from a local file, a refused address or another origin, and the snapshot says so", async () => {
  const stun = createSocket("udp4").unref();
  let datagrams = 0;
  await once(stun.on("message", () => datagrams++).bind(0, PUBLIC), "listening");
  const at = (name) => `${name}.test:${site.port}`;
  const names = {
    "hop.test": [PRIVATE],
    "socket.test": [PRIVATE],
    "turncoat.test": [PUBLIC, PRIVATE],
    "other.test": [PUBLIC],
  };
  page("/hop", redirect(`http://${at("hop")}/secret`));
  page("/theirs", answer("another origin's words"));
  const url = page(
    "/greedy",
    html(`<p>Greedy</p><iframe src="${pathToFileURL(chromium.program).href}"></iframe>
      <img src="http://${at("private")}/secret"><img src="/hop"><img src="http://${at("turncoat")}/secret">
      <img src="http://[::ffff:127.0.0.1]:${site.port}/secret">
      <script>
        new WebSocket("ws://${at("socket")}/secret");
        new WebSocket("ws://${at("public")}/allowed-socket");
        window.open("/popup");
        fetch("http://${at("other")}/theirs").then((reply) => reply.text()).then((words) => document.body.append(words));
        const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:${PUBLIC}:${stun.address().port}" }] });
        peer.createDataChannel("leak");
        peer.setLocalDescription();
      </script>`),
  );
  const { text, refused } = await render(url, {}, networkOf(names));
  stun.close();

  expect(text.trim()).toBe("Greedy");
  expect(refused.sort()).toEqual([
    "The page asked for a local file. Only http and https URLs are allowed.",
    ...[`[::ffff:7f00:1]:${site.port}`, at("hop"), at("private"), at("turncoat")].map((host) =>
      refusal(`http://${host}`),
    ),
    refusal(`https://${at("socket")}`),
  ]);
  expect(["/secret", "/popup", "/allowed-socket", "/theirs"].map(site.hits)).toEqual([0, 0, 1, 1]);
  expect(datagrams).toBe(0);
});

test("a page that wants a service worker and starts a download gets neither, and is rendered", async () => {
  const worker = site.serve("/worker.js", answer("", { "content-type": "text/javascript" }));
  const file = site.serve("/setup.zip", answer("PK", { "content-disposition": "attachment" }));
  const script = `onload = () => ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "${worker}")
    .finally(() => { document.body.append("Thank you"); location = "${file}" })`;
  const url = site.serve("/app", html(`<body><script>${script}</script>`));
  expect(await render(url)).toMatchObject({ url, text: "Thank you" });
  expect(["/worker.js", "/setup.zip"].map(site.hits)).toEqual([0, 1]);
});

test.each([
  [
    "redirects to a refused address",
    redirect(`${site.origin("private.test")}/secret`),
    refusal(site.origin("private.test")),
  ],
  [
    "goes to one by script",
    html(`<script>location = "${site.origin("private.test")}/secret"</script>`),
    refusal(site.origin("private.test")),
  ],
  ["redirects to a local file", redirect(pathToFileURL(chromium.program).href), "not http or https"],
  ["is an error page", answer("Gone", {}, 410), "answered with status 410"],
  ["is a download", answer("PK", { "content-disposition": "attachment" }), "Fetch it instead"],
])("a page that %s is refused", async (_, respond, message) => {
  await expect(render(page("/refused", respond))).rejects.toThrow(message);
  expect(site.hits("/secret")).toBe(0);
});

test("a page that never finishes is refused, the next waits its turn, and neither leaves a browser", async () => {
  const stop = new AbortController();
  let alongside;
  const spinning = page("/spinning", (response) => {
    alongside = chromium.running();
    html(`<script>fetch("/spun"); for (;;);</script>`)(response);
    setTimeout(() => stop.abort(new Error("Stopped")), 300);
  });
  const [late, stopped] = await Promise.allSettled([
    render(page("/endless", neverEnding), { seconds: 3 }),
    render(spinning, {}, networkOf(), stop.signal),
  ]);
  expect(late).toMatchObject({ reason: { message: "The page did not finish within 3 seconds." } });
  expect(stopped).toMatchObject({ reason: { message: "Stopped" } });
  expect([alongside, chromium.running()]).toEqual([1, 0]);
});

test("a local file or a refused address starts no browser", async () => {
  const before = chromium.launches().length;
  const lenient = networkOf({}, { allowPrivate: true });
  await expect(render(pathToFileURL(chromium.program).href, {}, lenient)).rejects.toThrow("Only http and https");
  await expect(render(site.origin("private.test"))).rejects.toThrow("private or reserved");
  expect(chromium.launches()).toHaveLength(before);
});

test("a Chromium that is missing or does not start is reported plainly", async () => {
  const visit = { url: site.origin(), width: 400, fullPage: false, seconds: 100 };
  const using = (program) => createBrowser({ program }).render(networkOf(), visit, new AbortController().signal);
  await expect(using("no-such-browser")).rejects.toThrow("XIXO_CHROMIUM does not name a program.");
  await expect(using("false")).rejects.toThrow("Chromium did not start.");
});

test("a picture must be under 25 MB", () => {
  expect(() => requireFitting(Buffer.alloc(25 * 2 ** 20 - 1))).not.toThrow();
  expect(() => requireFitting(Buffer.alloc(25 * 2 ** 20))).toThrow("over the limit of 25 MB");
});
