/** Tells a project's tests, and the files that define its check, from the rest of its files. Paths are from the top folder. */
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|testdata|test[-_]\w+|\w+[-_]tests?|e2e|cypress|fixtures|__(?:tests|mocks|snapshots|fixtures)__|[\w.]+\.\w*Tests?)\/|^t\//i;
const TEST_NAME =
  /(?:^|[._-])(?:tests?|spec|test-d|tst)\.\w+$|^test[_-].*\.(?!go$)\w+$|\.(?:snap|bats|feature)$|\w(?:Tests?|Spec|IT)\.(?:java|kt|scala|cs|php|swift)$/;

/** The files that say which tests run, and how. */
const RUNNER_NAME =
  /^(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|\.?(?:tox|pytest)\.(?:ini|toml)|setup\.cfg|conftest\.py|noxfile\.py|sitecustomize\.py|\.coveragerc|\.(?:mocha|tap|nyc|c8)rc.*|mocha\.opts|(?:jest|vitest|ava|playwright|karma|nyc)\.(?:conf|config|setup|workspace)\..+|\.npmrc|\.rspec|phpunit\.xml.*|nextest\.toml)$/;
const LINTER_NAME =
  /^(?:\.(?:eslint|prettier|stylelint|pylint|oxlint)(?:rc.*|ignore)|(?:eslint|prettier|xo)\.config\..+|biome\.jsonc?|\.?(?:ruff|clippy|rustfmt)\.toml|\.flake8|\.?mypy\.ini|\.golangci\.\w+|\.rubocop\.yml)$/;
const CI_DEFINITION =
  /^(?:\.(?:github|gitea|forgejo)\/(?:workflows|actions)\/|\.(?:circleci|buildkite|woodpecker|husky|githooks)\/|(?:\.(?:gitlab-ci|travis|drone|woodpecker|cirrus|appveyor)|appveyor|azure-pipelines|bitbucket-pipelines)\.ya?ml$|Jenkinsfile$)/;

/** A script that another script starts is part of the check only if it looks like a tool. It may be the code under test. */
const TOOL_SCRIPT =
  /(?:^|\/)(?:scripts?|tools?|\.?ci|hack)\/|(?:^|[/._-])(?:test|check|lint|verify|ci)[^/]*$/i;
/** Captures each word that a shell line runs, either as a program or as an interpreter's script. */
const STARTED_SCRIPT =
  /(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba|z|da)?sh|node|tsx|bun|python[\d.]*|ruby|perl|php|source|exec|\.)\s+(?:-\S+\s+)*)?["']?([\w./-]+)/gm;

/** Matches what makes a check pass whatever its tests say. */
const SILENCER =
  /\bexit\s+0\b|\bexit\(0?\)|(?:\|\||;)\s*(?:true\b|:\s*$|echo\b)|^\s*(?:true|:)\s*$|\bset\s+\+e\b|passWithNoTests|skipTests|testFailureIgnore|ignoreFailures/gm;

export const isTest = (path: string): boolean =>
  TEST_FOLDER.test(path) || TEST_NAME.test(posix.basename(path));
export const configuresRunner = (path: string): boolean =>
  RUNNER_NAME.test(posix.basename(path)) || path.endsWith('.cargo/config.toml');
export const configuresLinter = (path: string): boolean => LINTER_NAME.test(posix.basename(path));
export const definesCi = (path: string): boolean => CI_DEFINITION.test(path);
export const isJavaBuild = (path: string): boolean =>
  /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?)$/.test(path);
export const countSilencers = (script: string): number => script.match(SILENCER)?.length ?? 0;

/** Returns the scripts in a package.json that run checks, one on each line. */
export function readCheckScripts(manifest: string): string {
  const scripts = Object.entries(parseJson(manifest)?.scripts ?? {});
  return scripts
    .flatMap(([name, line]) => (/test|check|lint|verify|^ci\b/.test(name) ? `${line}` : []))
    .join('\n');
}

/**
 * Lists the scripts that the check starts, directly or through other scripts. `folder` is where the check runs, and
 * `read` gives a file's text on the base.
 */
export async function listCheckScripts(
  check: string,
  folder: string,
  read: (path: string) => Promise<string | undefined>,
): Promise<Set<string>> {
  const listStarted = (text: string): string[] =>
    [...text.matchAll(STARTED_SCRIPT)].map(([, word = '']) => posix.join(folder, word));
  const listTools = (text = ''): string[] => listStarted(text).filter((path) => TOOL_SCRIPT.test(path));
  const [manifest = '', makefile] = await Promise.all(
    ['package.json', 'Makefile'].map((name) => read(posix.join(folder, name))),
  );
  const scripts = new Set([
    ...listStarted(check),
    ...listTools(readCheckScripts(manifest)),
    ...listTools(makefile),
  ]);
  for (const script of scripts) for (const started of listTools(await read(script))) scripts.add(started);
  return scripts;
}

/** A kind of file that holds both the project itself and a part of its check. */
export interface MixedFormat {
  part: 'tests' | 'runner';
  /** Returns the text of `onto` with the check's part taken from `from`. If the parts are equal, that is `onto` itself. */
  graft(onto: string, from: string): Promise<string>;
}

const PACKAGE_KEYS =
  'scripts tasks jest mocha ava tap nyc c8 eslintConfig eslintIgnore xo standard prettier'.split(' ');
const PYPROJECT_TOOLS = 'pytest tox coverage ruff mypy pylint pyright poe'.split(' ');
const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\s*)*mod \w+ \{[\s\S]*?^\}\n?/m;

const PACKAGE: MixedFormat = {
  part: 'runner',
  async graft(onto, from) {
    const { applyEdits, modify } = await import('jsonc-parser');
    const [own, wanted] = [parseJson(onto), parseJson(from)];
    if (!own || !wanted) return onto === from ? onto : from;
    const indent = /^[ \t]+/m.exec(onto)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    return PACKAGE_KEYS.filter((key) => !isDeepStrictEqual(own[key], wanted[key])).reduce(
      (text, key) => applyEdits(text, modify(text, [key], wanted[key], { formattingOptions })),
      onto,
    );
  },
};

const PYPROJECT: MixedFormat = {
  part: 'runner',
  async graft(onto, from) {
    const { parse, stringify } = await import('@decimalturn/toml-patch');
    try {
      const [own, { tool: wanted = {} }] = [parse(onto), parse(from)];
      const changed = PYPROJECT_TOOLS.filter((name) => !isDeepStrictEqual(own.tool?.[name], wanted[name]));
      const tools = Object.entries({
        ...own.tool,
        ...Object.fromEntries(changed.map((name) => [name, wanted[name]])),
      });
      return changed.length > 0
        ? stringify({ ...own, tool: Object.fromEntries(tools.filter(([, value]) => value)) })
        : onto;
    } catch {
      return from;
    }
  },
};

const RUST: MixedFormat = {
  part: 'tests',
  async graft(onto, from) {
    const tests = RUST_TESTS.exec(from)?.[0] ?? '';
    return RUST_TESTS.test(onto) ? onto.replace(RUST_TESTS, () => tests) : onto + (tests && `\n${tests}`);
  },
};

export function findMixedFormat(path: string): MixedFormat | undefined {
  const name = posix.basename(path);
  if (['package.json', 'composer.json', 'deno.json'].includes(name)) return PACKAGE;
  if (name === 'pyproject.toml') return PYPROJECT;
  return name.endsWith('.rs') ? RUST : undefined;
}

function parseJson(text: string): Record<string, object | undefined> | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
