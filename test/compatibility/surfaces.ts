/** Lists what `--help` and the MCP tools' schemas show, one fact a line. A breaking change takes a line away. */
import { createProgram } from '../../src/cli/program.ts';
import { mcpClient } from '../agents/mcp-client.ts';
import { testHome } from '../support/home.ts';

export const SURFACES = {
  cli: async () => commandFacts(createProgram({}), 'oncely'),

  async mcp() {
    const { tools, close } = await mcpClient(testHome());
    await close();
    return tools.flatMap(({ name, inputSchema, outputSchema }) => [
      ...schemaFacts(inputSchema, `${name} input`),
      ...schemaFacts(outputSchema, `${name} output`),
    ]);
  },
};

function commandFacts(command, path) {
  const choices = ({ argChoices = [] }, prefix) => [prefix, ...argChoices.map((one) => `${prefix} = ${one}`)];
  return [
    path,
    ...command.aliases().map((alias) => `${path}, also ${alias}`),
    ...command.registeredArguments.flatMap((argument, index) => [
      ...choices(argument, `${path} argument ${index + 1}`),
      ...(argument.variadic ? [`${path} argument ${index + 1} variadic`] : []),
      ...(argument.required ? [] : [`${path} argument ${index + 1} optional`]),
    ]),
    ...command.options.flatMap((option) =>
      [option.long, option.short]
        .filter(Boolean)
        .flatMap((flag) => choices(option, `${path} ${flag}${option.required ? ' VALUE' : ''}`)),
    ),
    ...command.commands.flatMap((child) => commandFacts(child, `${path} ${child.name()}`)),
  ];
}

function schemaFacts(
  { type = [], enum: values = [], anyOf = [], items, properties = {}, required = [] },
  path,
) {
  return [
    ...[type, values].flat().map((one) => `${path}: ${one}`),
    ...anyOf.flatMap((one) => schemaFacts(one, path)),
    ...(items ? schemaFacts(items, `${path}[]`) : []),
    ...Object.entries(properties).flatMap(([name, schema]) => [
      `${path}.${name} ${required.includes(name) ? 'required' : 'optional'}`,
      ...schemaFacts(schema, `${path}.${name}`),
    ]),
  ];
}
