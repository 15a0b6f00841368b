/**
 * A sandboxed command starts with no access, and with an empty home folder in place of the user's. A `Grant` adds one
 * part of what it needs, such as the user's toolchains or an agent's login.
 */
import { readFileSync, realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';

export interface Grant {
  hosts?: string[];
  read?: string[];
  write?: string[];
  /** Paths that cannot be changed, although they are in a writable folder. */
  protect?: string[];
  /** Paths that cannot be read, although they are in a readable folder. */
  hide?: string[];
  /** Symbolic links to make in the sandbox's home folder, by their paths in it. */
  links?: Record<string, string>;
  /** The texts of files for the sandbox's home folder, by their paths in it. They last for one command. */
  files?: Record<string, string>;
  /** Environment variables to set. A variable whose value is undefined is removed. */
  env?: NodeJS.ProcessEnv;
  /** Shell lines that run inside the sandbox, before the command. */
  script?: string[];
}

/** The user's environment variables, with HOME set to their real home folder. */
export type UserEnv = NodeJS.ProcessEnv & { HOME: string };

export function mergeGrants(grants: Grant[]): Required<Grant> {
  const list = (key: 'hosts' | 'read' | 'write' | 'protect' | 'hide' | 'script'): string[] => [
    ...new Set(grants.flatMap((grant) => grant[key] ?? [])),
  ];
  const record = (key: 'links' | 'files' | 'env'): Record<string, string> =>
    Object.assign({}, ...grants.map((grant) => grant[key]));
  return {
    hosts: list('hosts'),
    read: list('read'),
    write: list('write'),
    protect: list('protect'),
    hide: list('hide'),
    script: list('script'),
    links: record('links'),
    files: record('files'),
    env: record('env'),
  };
}

/**
 * The variables with which users move a tool's files out of their usual place in the home folder. A longer path comes
 * before the folder that holds it. Inside the sandbox these variables are unset, and the files are in the usual place.
 */
export const MOVED_BY: Record<string, string[]> = {
  '.npmrc': ['NPM_CONFIG_USERCONFIG', 'npm_config_userconfig'],
  '.netrc': ['NETRC'],
  '.cargo': ['CARGO_HOME'],
  '.gradle': ['GRADLE_USER_HOME'],
  '.claude': ['CLAUDE_CONFIG_DIR'],
  '.codex': ['CODEX_HOME'],
  '.config/pip/pip.conf': ['PIP_CONFIG_FILE'],
  '.config/uv/uv.toml': ['UV_CONFIG_FILE'],
  '.config/go/env': ['GOENV'],
  '.config/opencode/opencode.jsonc': ['OPENCODE_CONFIG'],
  '.config/opencode': ['OPENCODE_CONFIG_DIR'],
  '.config': ['XDG_CONFIG_HOME'],
  '.cache': ['XDG_CACHE_HOME'],
  '.local/share': ['XDG_DATA_HOME'],
  '.local/state': ['XDG_STATE_HOME'],
};

/** Finds where the user keeps the file that is usually at `name` in the home folder. */
export function locate(name: string, env: UserEnv): string {
  for (const [usual, variables] of Object.entries(MOVED_BY)) {
    const moved = variables.map((variable) => env[variable]).find(Boolean);
    if (moved && isWithin(name, usual)) return join(moved, name.slice(usual.length));
  }
  return join(env.HOME, name);
}

export const expandHome = (path: string, { HOME }: UserEnv): string =>
  resolve(path.replace(/^~(?=\/|$)/, () => HOME));

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === sep ? sep : folder + sep);

/** Returns the path with its symbolic links resolved, or undefined if it does not exist. */
export function findRealPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export function readIfPresent(path: string): string | undefined {
  return findRealPath(path) && new TextDecoder().decode(readFileSync(path));
}

/** Lists the servers that the HTTP addresses in a text name, each as HOST:PORT. */
export function listHosts(text: string): string[] {
  return [...text.matchAll(/https?:\/\/[^\s"'<>,|]+/g)].flatMap(([address]) => {
    if (!URL.canParse(address)) return [];
    const { hostname, port, protocol } = new URL(address);
    return hostname.includes('*') ? [] : `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  });
}
