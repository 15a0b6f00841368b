/** Computes and writes the changes to settings files that connect Claude Code and Codex to oncely. */
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, realpath, rename, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as toml from '@decimalturn/toml-patch';
import { badInput, messageOf, OncelyError } from '../../contracts/errors.ts';
import { withDraft } from '../../home/durable-file.ts';
import { addClaudeServer, addCodexServer, addHooks, asTable, type Table, WrongShape } from './entries.ts';

export interface InitOptions {
  agents: ('claude' | 'codex')[];
  /** The project to set up. Default: the user's own settings, for every project. */
  project?: string;
}

export interface SettingsChange {
  path: string;
  action: 'create' | 'update' | 'none';
  /**
   * The settings that oncely adds, to show to the user. The rest of the file is not shown, because it may hold
   * secrets.
   */
  entry: string;
  content: string;
}

interface Format {
  name: string;
  parse(text: string): unknown;
  write(old: string, settings: Table): string;
}

const JSON_FORMAT: Format = {
  name: 'JSON',
  parse: (text) => JSON.parse(text.trim() || '{}'),
  write: (old, settings) =>
    `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(old)?.[0] ?? 2)}\n`.replaceAll(
      '\n',
      old.includes('\r\n') ? '\r\n' : '\n',
    ),
};

const TOML_FORMAT: Format = {
  name: 'TOML',
  parse: (text) => toml.parse(text),
  write: (old, settings) =>
    old.trim()
      ? toml.patch(old, settings, { inlineTableStart: 2 })
      : toml.stringify(settings, { inlineTableStart: 2 }),
};

/** Computes the changes without writing anything. It throws if any of the files cannot be read. */
export function planSettings({ agents, project }: InitOptions): Promise<SettingsChange[]> {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const claude = project ? join(project, '.claude') : CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const codex = project ? join(project, '.codex') : CODEX_HOME || join(homedir(), '.codex');
  const servers = project ? join(project, '.mcp.json') : join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const files = {
    claude: () => [
      planFileChange(servers, JSON_FORMAT, addClaudeServer),
      planFileChange(join(claude, 'settings.json'), JSON_FORMAT, addHooks),
    ],
    codex: () => [
      planFileChange(join(codex, 'config.toml'), TOML_FORMAT, addCodexServer),
      planFileChange(join(codex, 'hooks.json'), JSON_FORMAT, addHooks),
    ],
  };
  return Promise.all(agents.flatMap((agent) => files[agent]()));
}

/**
 * Writes the changes. They are computed again first, because an agent may have changed its settings while the user read
 * the preview.
 */
export async function writeSettings(options: InitOptions): Promise<SettingsChange[]> {
  const changes = await planSettings(options);
  for (const { path, action, content } of changes) {
    if (action === 'none') continue;
    try {
      await mkdir(dirname(path), { recursive: true });
      const mode = action === 'update' ? (await stat(path)).mode : options.project ? 0o644 : 0o600;
      await withDraft(dirname(path), content, (draft) => chmod(draft, mode).then(() => rename(draft, path)));
    } catch (cause) {
      throw new OncelyError(
        'storage',
        `Cannot write ${path}: ${messageOf(cause)}. Fix that, and run it again.`,
      );
    }
  }
  return changes;
}

async function planFileChange(
  named: string,
  format: Format,
  add: (settings: Table) => Table,
): Promise<SettingsChange> {
  const exists = existsSync(named);
  // Settings files are often symlinks into a dotfiles repository, so the link's target is written and the link stays.
  const path = exists ? await realpath(named) : named;
  try {
    const old = exists ? new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)) : '';
    const settings = asTable(format.parse(old), 'its top level');
    const entry = format.write('', add(settings)).trim();
    if (isDeepStrictEqual(settings, format.parse(old))) return { path, action: 'none', entry, content: old };
    return { path, action: exists ? 'update' : 'create', entry, content: format.write(old, settings) };
  } catch (cause) {
    // A parser's error quotes the text around the mistake, which could be a secret. So that message is not shown.
    const told = cause instanceof WrongShape || (cause as { syscall?: string }).syscall;
    const reason = told ? messageOf(cause) : `it is not valid ${format.name} in UTF-8`;
    throw badInput(`Cannot add to ${path}: ${reason}. Nothing was written. Correct the file.`);
  }
}
