import { expect, test } from 'vitest';
import { parseAllowList, whyNotPublic } from '../../src/fetch/addresses.ts';
import { checkUrl } from '../../src/fetch/url.ts';

const CLASSES = {
  loopback: '127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::7f00:1',
  private: '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fc00::1 fd12::1 ::ffff:10.0.0.1 2600::5efe:a00:1',
  'link-local': '169.254.169.254 fe80::1 fe80::1%eth0 64:ff9b::a9fe:a9fe',
  'carrier-grade': '100.64.0.1 100.127.255.255',
  multicast: '224.0.0.1 239.1.1.1 ff02::1',
  unspecified: '0.0.0.0 0.1.2.3 ::',
  reserved:
    '240.0.0.1 255.255.255.255 192.0.0.1 192.0.2.1 198.18.0.1 203.0.113.1 168.63.129.16 ::7f00:1 ::8.8.8.8 ::ffff:0:7f00:1 2002:7f00:1:: 2001::1 2001:db8::1 3fff::1 fec0::1 100::1 64:ff9b:1::1',
};

test.each(
  Object.entries(CLASSES).flatMap(([name, addresses]) =>
    addresses.split(' ').map((address) => [address, name]),
  ),
)('%s is refused as %s', (address, name) => expect(whyNotPublic(address)).toContain(name));

test.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
  '%s is public',
  (address) => expect(whyNotPublic(address)).toBeUndefined(),
);

test.each(['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '①②⑦.0.0.1', '127.0.0.1.', '%31%32%37.0.0.1'])(
  'the spelling %s is loopback',
  (host) => expect(checkUrl(`http://${host}/`).hostname).toBe('127.0.0.1'),
);

test.each([
  ['file:///etc/passwd', 'only http'],
  ['http://me:hunter2@example.com/', 'credentials'],
  [`http://example.com/${'x'.repeat(2048)}`, '2048'],
  ['example.com', 'in full'],
])('%.30s is refused', (url, cause) => {
  expect(() => checkUrl(url)).toThrow(cause);
  expect(() => checkUrl(url)).not.toThrow('hunter2');
});

test.each([
  ['Wiki.Internal', 'http://wiki.internal./', '10.0.0.1', true],
  ['wiki.internal', 'http://evil.wiki.internal/', '10.0.0.1', false],
  ['wiki.internal:80', 'http://wiki.internal/', '10.0.0.1', true],
  ['wiki.internal:3000', 'http://wiki.internal:22/', '10.0.0.1', false],
  ['10.0.0.1', 'http://any.name/', '10.0.0.1', true],
  ['10.0.0.1', 'http://10.0.0.2/', '10.0.0.2', false],
  ['::1', 'http://[::1]:8/', '::1', true],
  ['198.18.0.0/15', 'http://any.name/', '198.19.3.4', true],
  ['198.18.0.0/15', 'http://any.name/', 'fd00::1', false],
])('allowing %s, %s at %s: %s', (entry, url, address, allowed) =>
  expect(parseAllowList([entry])(new URL(url), address)).toBe(allowed),
);

test.each(['*', 'http://x/', '', 'a b'])('"%s" cannot be allowed', (entry) =>
  expect(() => parseAllowList([entry])).toThrow('Cannot allow'),
);
