// Gives each test file of the `postgres` project a database, which its homes then use as their store.
import { beforeEach, inject } from 'vitest';
import { newDatabase } from './postgres.ts';

const server = inject('postgres');
if (server) process.env.ONCELY_DATABASE_URL = await newDatabase(server.url);
beforeEach(({ skip }) => skip(!server, 'PostgreSQL is not installed'));
