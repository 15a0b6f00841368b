// Checks that the built CLI reads each sample in FOLDER as FOLDER/expected.json says. Names after FOLDER choose some samples.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/bin/oncely.cjs', import.meta.url));
const [folder, ...chosen] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/check-samples.mjs FOLDER [SAMPLE...]');
  process.exit(2);
}

function faultsOf(sample, expected, home) {
  const run = spawnSync(process.execPath, [cli, 'file', join(folder, sample), '--dry-run', '--json'], {
    env: { ...process.env, ONCELY_HOME: home },
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (!run.stdout?.trim())
    return [`no output (exit ${run.status}): ${run.error?.message ?? run.stderr.trim()}`];
  const { findings, doubts, error } = JSON.parse(run.stdout);
  if (expected.refused) {
    const isRefused =
      run.status === 2 && error?.message.toLowerCase().includes(expected.refused.toLowerCase());
    return isRefused
      ? []
      : [`not refused with "${expected.refused}": ${error?.message ?? `exit ${run.status}`}`];
  }
  if (error) return [`refused: ${error.message}`];

  const counts = {
    findings: findings.length,
    attachments: findings.flatMap((finding) => finding.attachments).length,
  };
  return [
    ...Object.entries(counts)
      .filter(([name, count]) => name in expected && expected[name] !== count)
      .map(([name, count]) => `${count} ${name}, not ${expected[name]}`),
    ...(expected.titles ?? [])
      .filter((title) => !findings.some((finding) => finding.title.includes(title)))
      .map((title) => `no title contains "${title}"`),
    ...(expected.texts ?? [])
      .filter((words) => !findings.some((finding) => finding.text.includes(words)))
      .map((words) => `no text contains "${words}"`),
    ...(expected.labels ?? [])
      .filter((label) => !findings.some((finding) => finding.labels.includes(label)))
      .map((label) => `no finding has the label "${label}"`),
    ...(expected.absent ?? [])
      .filter((words) => JSON.stringify(findings).includes(words))
      .map((words) => `a finding holds "${words}"`),
    ...(expected.absentFromTitles ?? [])
      .filter((words) => findings.some((finding) => finding.title.includes(words)))
      .map((words) => `a title holds "${words}"`),
    ...(expected.sure ? doubts.map(({ place }) => `a doubt about ${place}`) : []),
  ];
}

const all = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
const samples = chosen.length > 0 ? chosen.map((name) => [name, all[name]]) : Object.entries(all);
const home = mkdtempSync(join(tmpdir(), 'oncely-samples-'));
try {
  for (const [sample, expected] of samples) {
    const faults = faultsOf(sample, expected, home);
    console.log(faults.length === 0 ? `ok    ${sample}` : `FAIL  ${sample}: ${faults.join('; ')}`);
    if (faults.length > 0) process.exitCode = 1;
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
