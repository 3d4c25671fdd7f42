import { BlockList } from "node:net";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import ipaddr from "ipaddr.js";
import { isPublic } from "../../src/net/addresses.ts";

const list = (text) => text.trim().split(/\s+/);

const IPV4 = list(`
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
  192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.168.0.0/16 192.175.48.0/24 198.18.0.0/15 198.51.100.0/24
  203.0.113.0/24 224.0.0.0/4 240.0.0.0/4`);
const IPV6 = list(`
  ::/128 ::1/128 ::/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48 100::/64 100:0:0:1::/64 2001::/23 2001:db8::/32
  2002::/16 2620:4f:8000::/48 3fff::/20 4000::/2 5f00::/16 8000::/1 fc00::/7 fe80::/10 fec0::/10 ff00::/8`);

const reserved = new BlockList();
for (const [start, bits] of IPV4.map((range) => range.split("/"))) reserved.addSubnet(start, Number(bits));

const endsOf = (family, range) =>
  [family.networkAddressFromCIDR(range), family.broadcastAddressFromCIDR(range)].map(String);
const asNumber = (address) => Buffer.from(address.split(".").map(Number)).readUInt32BE();
const asAddress = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");

test.each(IPV4)("%s is refused from end to end, mapped or not, and no further", (range) => {
  const [first, last] = endsOf(ipaddr.IPv4, range);
  expect([first, last, `::ffff:${first}`, `::ffff:${last}`].filter(isPublic)).toEqual([]);
  const beside = [asNumber(first) - 1, asNumber(last) + 1].map(asAddress);
  expect(beside.map(isPublic)).toEqual(beside.map((address) => !reserved.check(address)));
});

test.each(IPV6)("%s is refused from end to end", (range) => {
  expect(endsOf(ipaddr.IPv6, range).filter(isPublic)).toEqual([]);
});

test("an IPv4 address is public exactly when it is in no reserved range, however it is mapped", () => {
  const agrees = fc.property(fc.ipV4(), (address) => {
    const spellings = [address, `::ffff:${address}`, new URL(`http://[::ffff:${address}]`).hostname.slice(1, -1)];
    return spellings.every((spelling) => isPublic(spelling) === !reserved.check(address));
  });
  expect(fc.check(agrees, { seed: 1, numRuns: 3000 }).counterexample).toBeNull();
});

test("global IPv6 addresses are public, right up to the reserved ranges", () => {
  expect(
    list("2000:: 2001:200:: 2001:db7:ffff:: 2001:db9:: 2003:: 3fff:1000::").filter((one) => !isPublic(one)),
  ).toEqual([]);
});

test("what is not plainly an address is not public", () => {
  const odd = ["", ...list("public.test 1.1 0x01010101 001.1.1.1 1.1.1.256 ::1.1.1.1 fe80::1%eth0 [2003::]")];
  expect(odd.filter(isPublic)).toEqual([]);
});
