// Node.js 20 runs no TypeScript, so the benchmark is bundled first. Libraries stay in node_modules.
export default {
  input: './bench/reading/main.ts',
  platform: 'node',
  external: /^[^./]/,
  output: { dir: 'bench/dist', entryFileNames: 'reading.js' },
};
