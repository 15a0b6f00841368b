/** Decides which IP addresses a fetch may connect to. This file does no network I/O. */
import ipaddr from 'ipaddr.js';
import { badInput } from '../contracts/errors.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const CLASSES: Record<string, string> = {
  loopback: 'a loopback address',
  private: 'a private address',
  uniqueLocal: 'a private address',
  linkLocal: 'a link-local address',
  carrierGradeNat: 'a carrier-grade NAT address',
  multicast: 'a multicast address',
  unspecified: 'an unspecified address',
};
const RESERVED = 'a reserved address';

/**
 * All public IPv6 addresses are in this range. Old IPv4-compatible addresses, such as `::1.2.3.4`, are outside it,
 * although ipaddr.js classes them as ordinary unicast addresses.
 */
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
/** The IPv4-mapped range and the NAT64 range. An address in either stands for the IPv4 address in its last 32 bits. */
const WRAPPERS = ['::ffff:0:0/96', '64:ff9b::/96'].map((range) => ipaddr.IPv6.parseCIDR(range));
/**
 * These look public but are not: a range for documentation, and the address at which Azure machines reach their host.
 */
const ALSO_RESERVED = ['3fff::/20', '168.63.129.16/32'].map((range) => ipaddr.parseCIDR(range));

/**
 * Parses an IP address. An IPv6 address is normalised by `URL` first, because ipaddr.js would read `::1.2.3.4` as an
 * IPv4-mapped address.
 */
const parse = (written: string): Address =>
  ipaddr.parse(
    written.includes(':') ? new URL(`http://[${written.replace(/%.*/, '')}]`).hostname.slice(1, -1) : written,
  );

const inRange = (address: Address, [base, bits]: [Address, number]): boolean =>
  address.kind() === base.kind() && address.match(base, bits);

const lastFour = (address: Address): Address => ipaddr.fromByteArray(address.toByteArray().slice(-4));

const unwrapped = (address: Address): Address =>
  WRAPPERS.some((range) => inRange(address, range)) ? lastFour(address) : address;

/**
 * Describes an address that is not public, as in "a loopback address". Returns undefined for a public unicast address.
 */
export function whyNotPublic(written: string): string | undefined {
  const address = unwrapped(parse(written));
  if (address.range() !== 'unicast') return CLASSES[address.range()] ?? RESERVED;
  if (ALSO_RESERVED.some((range) => inRange(address, range))) return RESERVED;
  if (!(address instanceof ipaddr.IPv6)) return undefined;
  if (!inRange(address, GLOBAL_IPV6)) return RESERVED;
  // An ISATAP address tunnels to the IPv4 address at its end.
  const [, , , , flags = 0, mark] = address.parts;
  return mark === 0x5efe && (flags & 0xfcff) === 0 ? whyNotPublic(lastFour(address).toString()) : undefined;
}

/** Returns true if the user has allowed this address for this URL. */
export type Allowance = (url: URL, address: string) => boolean;

/**
 * Parses the entries of `--allow`. Each is a host name or an address, with an optional `:port`, or a range such as
 * 10.1.0.0/16.
 */
export function parseAllowList(entries: string[]): Allowance {
  const rules = entries.map((entry) => parseAllowEntry(entry.trim()));
  return (url, address) => rules.some((rule) => rule(url, address));
}

const nameOf = (url: URL): string => url.hostname.replace(/^\[|\]$|\.$/g, '');
const portOf = (url: URL): string => url.port || (url.protocol === 'https:' ? '443' : '80');

function parseAllowEntry(entry: string): Allowance {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return (_url, address) => inRange(unwrapped(parse(address)), range);
  }
  const host = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry;
  if (/[/@?#*\\\s]/.test(host) || !URL.canParse(`http://${host}`)) {
    throw badInput(
      `Cannot allow "${entry}". Give a host such as wiki.internal or localhost:3000, or a range such as 10.1.0.0/16.`,
    );
  }
  const name = nameOf(new URL(`http://${host}`));
  const port = /:0*(\d+)$/.exec(host)?.[1];
  const literal = ipaddr.isValid(name) ? unwrapped(parse(name)).toString() : undefined;
  return (url, address) =>
    (port === undefined || port === portOf(url)) &&
    (literal ? unwrapped(parse(address)).toString() === literal : nameOf(url) === name);
}
