/** Makes the system run `oncely up` at each login, through a systemd user unit on Linux or a launchd agent on macOS. */

import { existsSync, writeFileSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { escapeMarkup } from '../contracts/text.ts';
import { replaceFile } from '../home/durable-file.ts';
import type { Home } from '../home/home.ts';
import { builtFile } from '../home/installation.ts';
import type { Notify } from './program.ts';
import { engineFile } from './state.ts';

/**
 * Matches the environment variables that decide which Temporal server and database are used. They are copied into the
 * systemd unit or launchd agent.
 */
const KEPT = /^(?:PATH|TEMPORAL_\w+|ONCELY_(?:TEMPORAL_(?:BIN|HTTP_URL|MIRROR)|DATABASE_URL|UI_URL))$/;

/** Matches the proxy and certificate variables, which are copied in the same way. */
const NETWORK = /^(?:(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(?:FILE|DIR))$/i;

const darwin = process.platform === 'darwin';

function loginEntryPath(home: Home): string {
  const name = `oncely-${digest(home.root).slice(0, 8)}`;
  return darwin
    ? join(homedir(), 'Library/LaunchAgents', `${name}.plist`)
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', `${name}.service`);
}

/** The path of the symlink that `systemctl --user enable` would create for this unit. */
const enableLinkPath = (unit: string): string => join(dirname(unit), 'default.target.wants', basename(unit));

export async function installAtLogin(home: Home, notify: Notify): Promise<void> {
  const path = loginEntryPath(home);
  const command = [process.execPath, builtFile('bin/oncely.cjs'), 'up'];
  const kept = Object.entries(process.env).filter(([name]) => KEPT.test(name) || NETWORK.test(name));
  const env: Record<string, string> = { ...Object.fromEntries(kept), ONCELY_HOME: home.root };
  if (env.NODE_EXTRA_CA_CERTS) env.NODE_EXTRA_CA_CERTS = resolve(env.NODE_EXTRA_CA_CERTS);
  try {
    await mkdir(dirname(darwin ? path : enableLinkPath(path)), { recursive: true });
    await replaceFile(
      path,
      darwin ? launchdAgent(basename(path, '.plist'), command, env) : systemdUnit(command, env),
    );
    if (!darwin) {
      await rm(enableLinkPath(path), { force: true });
      await symlink(path, enableLinkPath(path));
    }
  } catch (cause) {
    throw new OncelyError('storage', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
  notify(
    darwin || existsSync('/run/systemd/system')
      ? `The engine will start at login, through ${path}`
      : `Wrote ${path}, but systemd does not run here. Have your system run \`oncely up\` at login.`,
  );
}

export async function removeAtLogin(home: Home, notify: Notify): Promise<void> {
  const path = loginEntryPath(home);
  for (const file of [enableLinkPath(path), path]) await rm(file, { force: true });
  notify('The engine will not start at login.');
}

/** Suggests `oncely up --at-login` to the user. A marker file makes sure that the tip is shown only once. */
export function adviseAtLogin(home: Home, notify: Notify): void {
  const told = engineFile(home, 'advised-at-login');
  if (existsSync(told) || existsSync(loginEntryPath(home))) return;
  writeFileSync(told, '');
  notify(
    'After a reboot, reminders and watches wait for the next oncely command. To start them at login instead: oncely up --at-login',
  );
}

export function systemdUnit(command: string[], env: Record<string, string>): string {
  const quote = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');
  const [program = '', ...args] = command.map(quote);
  return [
    '[Unit]',
    'Description=oncely engine',
    '',
    '[Service]',
    // `oncely up` starts the background processes and then exits. These two settings keep systemd from killing those
    // processes when it exits.
    'Type=oneshot',
    'RemainAfterExit=yes',
    ...Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    `ExecStart=${[program, ...args.map((word) => word.split('$').join('$$'))].join(' ')}`,
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

export function launchdAgent(label: string, command: string[], env: Record<string, string>): string {
  const string = (text: string): string => `<string>${escapeMarkup(text)}</string>`;
  const variables = Object.entries(env).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0"><dict>',
    `<key>Label</key>${string(label)}`,
    `<key>ProgramArguments</key><array>${command.map(string).join('')}</array>`,
    `<key>EnvironmentVariables</key><dict>${variables.join('')}</dict>`,
    '<key>RunAtLoad</key><true/>',
    '<key>AbandonProcessGroup</key><true/>',
    '</dict></plist>',
    '',
  ].join('\n');
}
