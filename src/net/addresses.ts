import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** Whether an IP address lies in no reserved range. An IPv4-mapped address is judged as the IPv4 address inside it. */
export function isPublic(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === "unicast";
  if (parsed.isIPv4MappedAddress()) return isPublic(parsed.toIPv4Address().toString());
  return parsed.range() === "unicast" && parsed.match(GLOBAL_IPV6);
}
