// A model that follows a script, in the wire formats of Anthropic's Messages and OpenAI's Responses.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map(({ text = '' }) => text).join('\n');

const MESSAGES = {
  read({ messages }) {
    const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    return {
      prompt: messages.map(({ content }) => textOf(content)).join('\n'),
      results: blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => textOf(content)),
    };
  },
  events(step, id, model) {
    const [block, delta] =
      typeof step === 'string'
        ? [
            { type: 'text', text: '' },
            { type: 'text_delta', text: step },
          ]
        : [
            { type: 'tool_use', id, name: step.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
          ];
    const usage = { input_tokens: 1000, output_tokens: 100 };
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step.tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const RESPONSES = {
  read: ({ input }) => ({
    prompt: textOf(input.findLast(({ role }) => role === 'user').content),
    results: input.flatMap(({ output }) => (output ? textOf(output) : [])),
    told: JSON.stringify(input.filter(({ role }) => role === 'developer').slice(2)),
  }),
  events(step, id) {
    const item =
      typeof step === 'string'
        ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: step }] }
        : {
            type: 'function_call',
            namespace: step.namespace,
            name: step.tool,
            arguments: JSON.stringify(step.input),
            call_id: id,
          };
    const usage = { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 };
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
};

/**
 * `script` has, for words of a prompt, the model's tool calls and then its answer, or a function that gives it.
 * `refusal` may give an error reply instead. `seen` gets each prompt, its key, and what the tools gave back.
 */
export async function startModel(script, refusal = () => undefined) {
  const seen = {};
  let calls = 0;
  const server = createServer(async (request, response) => {
    const format = { messages: MESSAGES, responses: RESPONSES }[/(\w+)(?:\?|$)/.exec(request.url)?.[1]];
    if (request.method !== 'POST' || !format) return response.writeHead(404).end();
    const body = await json(request);
    const { prompt, results, told } = format.read(body);
    // A request without tools asks for a title or the like.
    const words = body.tools?.length > 0 && Object.keys(script).find((words) => prompt.includes(words));
    const refused = words && refusal();
    if (refused) {
      response.writeHead(refused.status, { 'content-type': 'application/json', ...refused.headers });
      return response.end(JSON.stringify(refused.body));
    }
    if (words)
      seen[words] = {
        prompt,
        results,
        told,
        key: request.headers['x-api-key'] ?? request.headers.authorization,
      };
    const step = script[words]?.[results.length] ?? 'Done.';
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format.events(
      typeof step === 'function' ? step() : step,
      `call_${++calls}`,
      body.model,
    ))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}
