// Sends a mail once, however often this program runs. Then it settles a doubt, as `oncely confirm` does.
import { randomUUID } from 'node:crypto';
import { connect } from 'oncely';

const oncely = await connect();

async function sendMail() {
  console.log('sending');
  return { id: randomUUID() };
}
const first = await oncely.once('welcome/ana', sendMail);
const again = await oncely.once('welcome/ana', sendMail);
console.log(`same mail: ${first.id === again.id}`);

const key = `invoice/${randomUUID()}`;
const loseTheReply = () => Promise.reject(new Error('the connection broke'));
await oncely.once(key, loseTheReply).catch((error) => console.log(error.code));

// A person finds the mail in the outbox.
const doubt = (await oncely.list({ kind: 'effect' })).find(({ summary }) => summary === key);
await oncely.confirm(doubt.id, { result: { id: 'found in the outbox' } });
console.log((await oncely.once(key, sendMail)).id);

await oncely.close();
