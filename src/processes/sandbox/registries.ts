/**
 * Lets a sandboxed command reach the package registries that the user's tools are set up for. Each command gets copies
 * of those tools' settings. Only a command that installs dependencies gets the credentials in them.
 */
import { homedir } from 'node:os';
import { type Grant, listHosts, locate, readIfPresent, type UserEnv } from './grant.ts';

const PUBLIC_REGISTRIES =
  `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org
  pypi.org files.pythonhosted.org conda.anaconda.org proxy.golang.org sum.golang.org index.crates.io static.crates.io
  rubygems.org index.rubygems.org repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org
  repo.packagist.org repo.hex.pm builds.hex.pm api.nuget.org`.split(/\s+/);

/** Go's proxy redirects to this host for large modules. Anybody can receive uploads there, so only installs reach it. */
const GO_DOWNLOADS = 'storage.googleapis.com';

/** The settings files in the user's home. Every command gets them, but most get them without their credentials. */
const SETTINGS = [
  ...`.npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml
    .config/pypoetry/config.toml .condarc .config/go/env .cargo/config.toml .m2/settings.xml .gemrc
    .config/composer/config.json .nuget/NuGet/NuGet.Config`.split(/\s+/),
  'Library/Application Support/pip/pip.conf',
  'Library/Application Support/go/env',
];

/** In these files a credential cannot be told by its name, so only a command that installs gets them. */
const CREDENTIAL_FILES = [
  '.cargo/credentials.toml',
  '.config/pypoetry/auth.toml',
  '.bundle/config',
  '.gradle/gradle.properties',
  '.gradle/init.gradle',
];

const SYSTEM_SETTINGS = ['/etc/pip.conf', '/etc/xdg/pip/pip.conf', '/etc/uv/uv.toml', '/etc/npmrc'];

/** The variables that name a registry or hold its credentials. */
const REGISTRY_VARIABLE =
  /^(?:NPM_(?:AUTH_)?TOKEN$|NODE_AUTH_TOKEN$|GOPROXY$|npm_config_|YARN_|COREPACK_NPM_|PIP_|UV_(?!PUBLISH)|POETRY_(?:HTTP|REPO)|CARGO_REGISTRIES_|BUNDLE_)/i;
const TRACKER_TOKEN = /^(?:GH|GITHUB|GITEA)_(?:ENTERPRISE_)?TOKEN$/;

const COMMENT = /^\s*[#;]/;
const PROXY_SETTING = /^\s*[\w.-]*(?<!go|no[_-]?)proxy\b/i;
/** A setting that puts a cache or installed packages in a folder that the sandbox cannot write. */
const FOLDER_SETTING =
  /^\s*(?:cache|cache-?(?:dir|folder)|globalFolder|store-dir|target-dir|prefix|GO(?:PATH|BIN|CACHE|MODCACHE)|<localRepository)\b/i;
const CREDENTIAL_SETTING = /(?:auth|authToken|authIdent|token|passw\w*|secret|key|username)["']?\s*[=:\s]/i;
const XML_CREDENTIALS = /<(servers|packageSourceCredentials|apikeys)>[\s\S]*?<\/\1>/g;
const READ_SETTING =
  /(?:^\s*(?:cafile|cert|cainfo|\w*caFilePath|ssl_verify|find-links)\W+?|file:\/\/)(\/[^\s"']+)/gim;

/** The variables that name a proxy. The sandbox's own proxy replaces them, and passes connections on to the user's. */
export const PROXY_VARIABLE = /^(?:(?:npm_config|yarn|pip|cargo)_)?(?:(?:https?|all|ftp|no)_?)?proxy$/i;

export function grantRegistries(env: UserEnv, installs: boolean): Grant {
  const files = readFiles([...SETTINGS, ...CREDENTIAL_FILES], env).map(([name, text]): [string, string] => [
    name,
    dropLines(
      text.replace(/<!--[\s\S]*?-->|<proxies>[\s\S]*?<\/proxies>/g, ''),
      COMMENT,
      PROXY_SETTING,
      FOLDER_SETTING,
    ),
  ]);
  const settings = [
    ...files.map(([, text]) => text.replace(/<settings\b[^>]*>/, '')),
    ...SYSTEM_SETTINGS.map((path) => dropLines(readIfPresent(path) ?? '', COMMENT, PROXY_SETTING)),
    ...Object.entries(env).map(([name, value]) =>
      REGISTRY_VARIABLE.test(name) && !PROXY_VARIABLE.test(name) ? value : '',
    ),
  ].join('\n');
  // npm writes the registry that a token is for without a scheme, as in `//npm.example.com/:_authToken=`.
  const own = listHosts(settings.replace(/^\/\/(?=\S+:_)/gm, 'https://'));
  const given = installs
    ? [...files, ['.netrc', pickNetrcEntries(env, own)]]
    : files.filter(([name]) => SETTINGS.includes(name)).map(([name, text]) => [name, dropCredentials(text)]);
  return {
    hosts: [...PUBLIC_REGISTRIES, ...own, ...(installs ? [GO_DOWNLOADS] : [])],
    read: [...settings.matchAll(READ_SETTING)].map(([, path = '']) => path),
    files: Object.fromEntries(given.filter(([, text]) => text)),
  };
}

/**
 * Lists the variables that a command needs to install from a private registry. They include those that the user's
 * settings refer to, such as `${NPM_TOKEN}`, but never a tracker's token.
 */
export function listRegistryVariables(env: NodeJS.ProcessEnv): string[] {
  const settings = readFiles(SETTINGS, { ...env, HOME: env.HOME ?? homedir() }).join('\n');
  const referred = [...settings.matchAll(/\$\{(?:env\.)?(\w+)/g)].map(([, name]) => name);
  return Object.keys(env).filter(
    (name) =>
      env[name] !== undefined &&
      !TRACKER_TOKEN.test(name) &&
      !PROXY_VARIABLE.test(name) &&
      (REGISTRY_VARIABLE.test(name) || referred.includes(name)),
  );
}

export const pickProxyVariables = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value && PROXY_VARIABLE.test(name) ? [[name, value]] : [],
    ),
  );

/** Finds the proxy that the user's network needs, in the usual variables or else in a package manager's settings. */
export function findUserProxy(env: UserEnv): { http?: string; https?: string; noProxy?: string } {
  const lines = readFiles(SETTINGS, env).flatMap(([, text]) => text.split('\n'));
  const configured = /https?:\/\/[^\s"']+/.exec(lines.filter((line) => PROXY_SETTING.test(line)).join('\n'));
  const http = env.http_proxy || env.HTTP_PROXY;
  const https = env.https_proxy || env.HTTPS_PROXY;
  const fallback = http || https ? undefined : configured?.[0];
  return { http: http || fallback, https: https || fallback, noProxy: env.no_proxy || env.NO_PROXY };
}

const readFiles = (names: string[], env: UserEnv): [name: string, text: string][] =>
  names.flatMap((name) => {
    const text = readIfPresent(locate(name, env));
    return text ? [[name, text]] : [];
  });

const dropLines = (text: string, ...patterns: RegExp[]): string =>
  text
    .split('\n')
    .filter((line) => !patterns.some((pattern) => pattern.test(line)))
    .join('\n');

const dropCredentials = (text: string): string =>
  dropLines(text.replace(XML_CREDENTIALS, '').replace(/(?<=:\/\/)[^\s/"']+@/g, ''), CREDENTIAL_SETTING);

/** `.netrc` also holds the passwords for code hosts and other services, so only the registries' entries are taken. */
function pickNetrcEntries(env: UserEnv, hosts: string[]): string {
  const entries = (readIfPresent(locate('.netrc', env)) ?? '').split(/(?<!\S)(?=(?:machine|default)\s)/);
  const isForRegistry = (entry: string): boolean =>
    hosts.some((host) => host.startsWith(`${/^machine\s+(\S+)/.exec(entry)?.[1]}:`));
  return entries.filter(isForRegistry).join('');
}
