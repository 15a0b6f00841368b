/** Checks requests and replies against GitHub's own description of its API. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { extract } from 'tar';
import { cachedFromNpm } from './npm-package.ts';

const VERSION = '24.0.0';
const WHOLE = 'package/generated/api.github.com.json';

const folder = await cachedFromNpm(`github-openapi-${VERSION}`, async (draft, npm) => {
  await npm('pack', '--pack-destination', draft, `@octokit/openapi@${VERSION}`);
  const file = join(draft, `octokit-openapi-${VERSION}.tgz`);
  await extract({ file, cwd: draft }, [WHOLE]);
  // Examples and webhooks are most of it, and no test reads them.
  const {
    paths,
    components: { examples: _, ...components },
  } = JSON.parse(readFileSync(join(draft, WHOLE), 'utf8'));
  for (const name of Object.keys(components.schemas))
    if (/^webhooks?[-_]/.test(name)) delete components.schemas[name];
  writeFileSync(join(draft, 'api.json'), JSON.stringify({ paths, components }));
  for (const path of [file, join(draft, 'package')]) rmSync(path, { recursive: true });
});
// Ajv knows OpenAPI's `nullable` only beside a `type`.
function forAjv(_key, value) {
  if (value?.nullable !== true || value.type) return value;
  const { nullable: _, ...schema } = value;
  return { anyOf: [schema, { type: 'null' }] };
}
const api = JSON.parse(readFileSync(join(folder, 'api.json'), 'utf8'));
// The description tells of this state only in prose.
api.components.schemas['release-asset'].properties.state.enum.push('starter');
const ajv = addFormats(
  new Ajv({
    strict: false,
    validateSchema: false,
    logger: false,
    inlineRefs: false,
    code: { optimize: false },
  }),
);

/** Adds only the schemas that are used: reading all of them takes seconds. */
function prepared(schema) {
  const text = JSON.stringify(schema).replace(/"#\/components\/schemas\/([^"]+)"/g, (_, name) => {
    if (!added.has(name)) {
      added.add(name);
      ajv.addSchema(prepared(api.components.schemas[name]), name);
    }
    return `"${name}"`;
  });
  return JSON.parse(text, forAjv);
}
const added = new Set();

const resolve = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], api)
    : node;
const jsonSchema = (holder) => resolve(holder)?.content?.['application/json']?.schema;
const validators = new Map();

function faultsOf(schema, value, what) {
  if (!validators.has(schema)) {
    validators.set(schema, ajv.compile(prepared(schema)));
  }
  const validate = validators.get(schema);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
}

const SAMPLES = { uri: 'https://example.org/', 'date-time': '2020-01-01T00:00:00Z', email: 'a@example.org' };

/** Adds the required fields that a stand-in has no opinion on. */
function complete(node, value) {
  const schema = resolve(node);
  const [variant] = schema.oneOf ?? schema.anyOf ?? [];
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (variant) return complete(variant, value);
  if (schema.allOf) return schema.allOf.reduce((whole, part) => complete(part, whole), value);
  if (schema.type === 'array') return (value ?? []).map((item) => complete(schema.items, item));
  if (!schema.properties) {
    const plain = { string: SAMPLES[schema.format] ?? 'x', boolean: false, integer: 0, number: 0 };
    return value ?? schema.enum?.[0] ?? plain[schema.type];
  }
  if (typeof value === 'string') return value;
  const known = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
  const keys = new Set([...(schema.required ?? []), ...known]);
  return Object.fromEntries(
    [...keys].map((key) => [
      key,
      schema.properties[key] ? complete(schema.properties[key], value?.[key]) : value?.[key],
    ]),
  );
}

/** `route` is as the description has it, such as "POST /repos/{owner}/{repo}/issues". */
export function operationOf(route) {
  const [method, template] = route.split(' ');
  const operation = api.paths[template][method.toLowerCase()];
  const parameters = (operation.parameters ?? [])
    .map(resolve)
    .filter((parameter) => parameter.in === 'query');
  return {
    requestFaults(query, body) {
      const faults = [...query].flatMap(([name, text]) => {
        const schema = parameters.find((parameter) => parameter.name === name)?.schema;
        if (!schema) return [`${route}: no parameter ${name}`];
        return faultsOf(schema, schema.type === 'integer' ? Number(text) : text, `${route} ?${name}`);
      });
      const schema = jsonSchema(operation.requestBody);
      if (!schema) return faults;
      const fields = (schema.oneOf?.[0] ?? schema).properties;
      const unknown = Object.keys(body ?? {}).filter((key) => !(key in fields));
      return [
        ...faults,
        ...faultsOf(schema, body, route),
        ...unknown.map((key) => `${route}: no field ${key}`),
      ];
    },
    reply(status, partial) {
      if (!operation.responses[status])
        return { body: partial, faults: [`${route} never answers ${status}`] };
      const schema = jsonSchema(operation.responses[status]);
      if (!schema) return { body: partial, faults: [] };
      const body = complete(schema, partial);
      return { body, faults: faultsOf(schema, body, `${route} ${status}`) };
    },
  };
}
