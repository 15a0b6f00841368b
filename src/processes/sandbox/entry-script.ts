/**
 * Builds the bash script that runs first inside the sandbox, and ends by starting the command. The links in the
 * sandbox's home folder are made here, because an earlier command may have left links of its own there. If oncely
 * followed those from outside, it could overwrite the user's files.
 */
import { dirname, join } from 'node:path';
import { shellWord } from '../../contracts/text.ts';
import { listLoopbackPorts, type Policy } from './policy.ts';

/** The script creates the file `startedMarker` just before it starts the command. */
export function buildEntryScript(
  { grant, home }: Policy,
  command: string[],
  cwd: string,
  startedMarker: string,
): string {
  const links = Object.entries(grant.links).map(([name, target]) => {
    const [link, to, folder] = [join(home, name), target, dirname(join(home, name))].map(shellWord);
    return `[ ${link} -ef ${to} ] || { rm -rf ${link} && mkdir -p ${folder} && ln -s ${to} ${link}; }`;
  });
  // By default the runtime sends no private address through its proxy, which would cut off a company's registry.
  const direct = 'localhost,127.0.0.1,::1';
  const variables = Object.entries({ ...grant.env, NO_PROXY: direct, no_proxy: direct }).flatMap(
    ([name, value]) => (value === undefined ? [] : `export ${name}=${shellWord(value)}`),
  );
  return [
    ...variables,
    ...links,
    ...grant.script,
    ...(process.platform === 'linux' ? forwardPorts(listLoopbackPorts(grant.hosts)) : []),
    `cd ${shellWord(cwd)} && : > ${shellWord(startedMarker)} && (exec ${command.map(shellWord).join(' ')})`,
  ].join('\n');
}

/**
 * On Linux the sandbox has a loopback of its own, so each allowed port of the host's loopback is forwarded through the
 * proxy. The lines then wait until those ports and the proxy's own are listening.
 */
function forwardPorts(ports: string[]): string[] {
  return [
    // biome-ignore lint/suspicious/noTemplateCurlyInString: these are bash's expansions
    'proxy=${HTTP_PROXY##*:}; login=${HTTP_PROXY#*//}; login=${login%@*}',
    ...ports.map(
      (port) =>
        `socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "PROXY:127.0.0.1:localhost:${port},proxyport=$proxy,proxyauth=$login" < /dev/null &> /dev/null &`,
    ),
    `for port in $proxy ${ports.join(' ')}; do`,
    '  printf -v listening ":%04X 0*:0000 0A" "$port"',
    '  until grep -qs "$listening" /proc/net/tcp /proc/net/tcp6 || ((SECONDS > 10)); do sleep 0.005; done',
    'done',
  ];
}
