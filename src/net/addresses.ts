import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
/** ipaddr.js reads ::a.b.c.d as a mapped address, but a socket takes it for an IPv6 address in a reserved range. */
const IPV4_COMPATIBLE = /^::\d+\./;

/** Whether an IP address lies in no reserved range. An IPv4-mapped address is judged as the IPv4 address inside it. */
export function isPublic(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address) || IPV4_COMPATIBLE.test(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}
