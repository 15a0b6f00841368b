import { startPostgres } from './postgres.ts';

export default async function setup({ provide }) {
  // No test stops this server, and the many databases are made more quickly so.
  const server = await startPostgres(['fsync=off', 'max_connections=300']);
  provide('postgres', server && { url: server.url, bin: server.bin });
  return () => server?.stop();
}
