import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { testHome } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

const KEY = 'the-api-key-of-this-test';

/** Stands before a Temporal server as a hosted service does: TLS only, and no call without the key. */
async function startGate(upstream) {
  const folder = scratch();
  const subject = [
    '-subj',
    '/CN=localhost',
    '-addext',
    'subjectAltName=DNS:localhost',
    '-addext',
    'basicConstraints=critical,CA:FALSE',
  ];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'key', '-out', 'cert', ...subject],
    { cwd: folder, stdio: 'ignore' },
  );
  const onward = connect(`http://${upstream}`).on('error', () => {});
  const server = createSecureServer({
    key: readFileSync(join(folder, 'key')),
    cert: readFileSync(join(folder, 'cert')),
  });
  const sessions = [onward];
  server.on('session', (session) => sessions.push(session));
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    const refusal = {
      ':status': 200,
      'content-type': 'application/grpc',
      'grpc-status': '16',
      'grpc-message': 'no key',
    };
    if (headers.authorization !== `Bearer ${KEY}`) return stream.respond(refusal, { endStream: true });
    const call = onward.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    const trailers = {};
    stream
      .on('close', () => call.close())
      .on('wantTrailers', () => stream.sendTrailers(trailers))
      .pipe(call);
    call.on('trailers', (sent) => Object.assign(trailers, sent));
    call.on('response', (reply) => {
      if (stream.destroyed) return;
      const bare = 'grpc-status' in reply;
      stream.respond(reply, bare ? { endStream: true } : { waitForTrailers: true });
      if (!bare) call.pipe(stream);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const session of sessions) session.destroy();
  });
  return { address: `127.0.0.1:${server.address().port}`, certificate: join(folder, 'cert') };
}

test("client and worker use TLS and an API key from Temporal's standard settings", async () => {
  const gate = await startGate(inject('temporal').address);
  const home = testHome({
    TEMPORAL_ADDRESS: gate.address,
    ONCELY_TEMPORAL_HTTP_URL: '',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: gate.certificate,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
  });

  expect((await home.json(['doctor'], { env: { TEMPORAL_API_KEY: 'a wrong key' } })).value.ok).toBe(false);
  const { value } = await home.json(['file', '--text', 'Through the gate', '--yes'], {
    env: { TEMPORAL_API_KEY: KEY },
  });
  expect(value).toMatchObject({ state: 'done' });
  for (const file of ['logs/worker.log', 'logs/keeper.log', 'engine/state.json'])
    expect(readFileSync(join(home.root, file), 'utf8')).not.toContain(KEY);
  await home.run(['down']);
});
