// The script that people write: posts each finding of a JSON file to a Gitea repository, one after another.
import { readFileSync } from 'node:fs';

const [url, file] = process.argv.slice(2);
const headers = { authorization: `token ${process.env.GITEA_TOKEN}`, 'content-type': 'application/json' };
for (const finding of JSON.parse(readFileSync(file, 'utf8'))) {
  const reply = await fetch(url, { method: 'POST', headers, body: JSON.stringify(finding) });
  if (!reply.ok) throw new Error(`Gitea answered ${reply.status}`);
  await reply.json();
}
