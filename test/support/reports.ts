/** SARIF as ESLint writes it. A result is `[rule, file, line, fingerprint]`, and `root` comes before each file. */
export function sarifOf(results, { root = '', ...run } = {}) {
  const resultOf = ([ruleId, file, startLine = 1, hash]) => ({
    ruleId,
    level: 'error',
    message: { text: `The rule ${ruleId} is broken.` },
    locations: [{ physicalLocation: { artifactLocation: { uri: root + file }, region: { startLine } } }],
    partialFingerprints: hash && { hash },
  });
  return JSON.stringify({
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'lint' } }, results: results.map(resultOf), ...run }],
  });
}

/** JUnit XML as Vitest writes it, from each test's name and `pass`, `fail` or `skip`. */
export function junitOf(tests, root = '/work/shop') {
  const inner = {
    pass: '',
    skip: '<skipped/>',
    fail: `<failure message="expected 1 to be 2">AssertionError at ${root}/test/cart.test.ts:4:1</failure>`,
  };
  const cases = Object.entries(tests).map(
    ([name, result]) => `<testcase classname="test/cart.test.ts" name="${name}">${inner[result]}</testcase>`,
  );
  return `<testsuites><testsuite name="test/cart.test.ts">${cases.join('\n')}</testsuite></testsuites>`;
}

/** SARIF as an image scanner writes it, with one result for each advisory of one package. */
export function advisoriesOf(ids, { installed = '1:3.2-6', fixed = '', severity = 'LOW' } = {}) {
  const resultOf = (ruleId) => ({
    ruleId,
    message: {
      text: `Package: libloom\nInstalled Version: ${installed}\nVulnerability ${ruleId}\nSeverity: ${severity}\nFixed Version: ${fixed}`,
    },
    locations: [{ physicalLocation: { artifactLocation: { uri: 'weavers/api' }, region: { startLine: 1 } } }],
  });
  return JSON.stringify({
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'images' } }, results: ids.map(resultOf) }],
  });
}
