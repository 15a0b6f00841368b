// Loaded into every Node.js process that a test starts.

// Otherwise V8 optimises code that runs only while modules load. Later versions have no such flag, and
// NODE_OPTIONS does not take it itself.
if (process.versions.node.startsWith('20.'))
  require('node:v8').setFlagsFromString('--interrupt-budget=1500000');

// A workflow has no environment, so a test's own heartbeat timeout is written into the bundle as the worker reads it.
const heartbeatMs = process.env.ONCELY_TEST_HEARTBEAT_MS;
if (heartbeatMs && process.argv[1]?.endsWith('bin/worker.js')) {
  const files = require('node:fs/promises');
  const { readFile } = files;
  files.readFile = async (path, ...rest) => {
    const content = await readFile(path, ...rest);
    if (!/dist\/(encrypted-)?workflows\.js$/.test(String(path))) return content;
    return content.replace(/heartbeatTimeout: '\d+ seconds'/g, `heartbeatTimeout: ${heartbeatMs}`);
  };
}
