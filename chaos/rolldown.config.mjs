// Each program is one file, since it finds the others by its own folder.
export default ['main', 'client', 'control/worker'].map((name) => ({
  input: `chaos/${name}.ts`,
  platform: 'node',
  transform: { target: 'node20' },
  external: /^[^./]/,
  logLevel: 'warn',
  output: { file: `chaos/dist/${name}.js`, codeSplitting: false },
}));
