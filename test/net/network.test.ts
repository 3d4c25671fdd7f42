import { createSecureContext } from "node:tls";
import { runInThisContext } from "node:vm";
import { expect, test } from "@jest/globals";
import { codeOf, RefusedAddress } from "../../src/net/network.ts";
import { answer, networkOf, PRIVATE, PUBLIC, redirect, useCertificate, useSite } from "../support/sites.ts";

// Node's fetch keeps a cause only if it is an Error of Node's own realm, and Jest runs this file in another.
Object.setPrototypeOf(RefusedAddress.prototype, runInThisContext("Error.prototype"));

const site = await useSite();
const serverNames = Array.of<string>();
const certificate = useCertificate("DNS:public.test");
const secure = await useSite({
  SNICallback(name, done) {
    serverNames.push(name);
    done(null, createSecureContext(certificate));
  },
});
const secret = site.serve("/secret", answer("secret"), "private.test");

test.each(["file:///notes.txt", "ftp://public.test/", "data:text/plain,hello", "public.test", ""])(
  "%j is refused even when private addresses are allowed",
  async (url) => {
    const network = networkOf({}, { allowPrivate: true });
    await expect(network.check(url)).rejects.toThrow("Only http and https URLs are allowed.");
    await expect(network.fetch(url)).rejects.toThrow(RefusedAddress);
  },
);

test.each(["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "127.1", "[::1]", "[::ffff:7f00:1]", "public.test"])(
  "loopback is refused by default when it is written as %s",
  async (host) => {
    const network = networkOf({}, { isPublic: undefined });
    await expect(network.check(site.origin(host))).rejects.toThrow("is at a private or reserved address");
  },
);

test("a name is refused if it does not resolve, or if any of its addresses is private", async () => {
  const network = networkOf({ "mixed.test": [[PUBLIC, PRIVATE]] });
  await expect(network.check("http://nowhere.test/")).rejects.toThrow("The host nowhere.test does not resolve.");
  await expect(network.check("http://mixed.test/path?token=1")).rejects.toThrow(
    new RefusedAddress(
      "http://mixed.test is at a private or reserved address. An operator can allow it in XIXO_PRIVATE_ORIGINS.",
    ),
  );
});

test("a listed origin is allowed, and no other port or scheme of its host", async () => {
  const network = networkOf({}, { privateOrigins: ["http://PRIVATE.test:80/", "imaps://Private.test:993"] });
  const passes = (url) => network.pin(new URL(url)).then(Boolean, () => false);
  const urls = ["http://private.test/a", "imaps://private.test:993", "http://private.test:81", "https://private.test"];
  expect(await Promise.all(urls.map(passes))).toEqual([true, true, false, false]);
});

test("a request goes to the address that was checked, under its host name, with no second look-up", async () => {
  const network = networkOf({ "turncoat.test": [PUBLIC, PRIVATE] });
  const response = await network.fetch(site.serve("/hello", answer("hello"), "turncoat.test"));
  expect([await response.text(), network.asked]).toEqual(["hello", ["turncoat.test"]]);
  expect(site.requests.at(-1)).toMatchObject({ host: `turncoat.test:${site.port}` });
});

test.each(["fetch", "patientFetch"])("%s refuses a name that has changed its answer since the check", async (name) => {
  const network = networkOf({ "turncoat.test": [PUBLIC, PRIVATE] });
  const url = await network.check(`${site.origin("turncoat.test")}/secret`);
  await expect(network[name](url)).rejects.toThrow(RefusedAddress);
  expect(site.hits("/secret")).toBe(0);
});

test("each redirect is checked again", async () => {
  const first = site.serve("/first", redirect(site.serve("/second", redirect(secret))), "public.test");
  await expect(networkOf().fetch(first)).rejects.toThrow(`${site.origin("private.test")} is at a private`);
  expect(["/second", "/secret"].map(site.hits)).toEqual([1, 0]);
});

test("TLS is given the host name, and the certificate is verified", async () => {
  const failure = await networkOf().fetch(secure.origin("public.test")).catch(codeOf);
  expect([failure, serverNames]).toEqual(["DEPTH_ZERO_SELF_SIGNED_CERT", ["public.test"]]);
});
