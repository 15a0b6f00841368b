/**
 * Gitea 1.25 runs PBKDF2 on a personal token at every request, which costs more than most requests do. An OAuth2
 * token goes in the same header and needs only its signature checked.
 */
import { PASSWORD } from './gitea.ts';

/** Never requested: the code is read from the redirect. */
const REDIRECT = 'http://127.0.0.1/';

/** Signs in as `login` and grants a new application all rights, as a person does in a browser. */
export async function oauthToken({ url, as }, login) {
  const { client_id, client_secret } = await as(login, 'POST', '/user/applications/oauth2', {
    name: 'tests',
    redirect_uris: [REDIRECT],
    confidential_client: true,
  });
  const cookies = {};
  async function visit(path, form) {
    const reply = await fetch(url + path, {
      redirect: 'manual',
      headers: {
        cookie: Object.entries(cookies)
          .map((pair) => pair.join('='))
          .join('; '),
      },
      ...(form && { method: 'POST', body: new URLSearchParams({ _csrf: cookies._csrf ?? '', ...form }) }),
    });
    const text = await reply.text();
    if (reply.status >= 400) throw new Error(`${path}: ${reply.status} ${text}`);
    for (const line of reply.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line);
      cookies[name] = value;
    }
    return { text, location: reply.headers.get('location') };
  }

  const client = { client_id, redirect_uri: REDIRECT, state: 'tests' };
  await visit('/user/login', { user_name: login, password: PASSWORD });
  await visit(`/login/oauth/authorize?${new URLSearchParams({ ...client, response_type: 'code' })}`);
  const { location } = await visit('/login/oauth/grant', { ...client, granted: 'true' });
  const code = new URL(location).searchParams.get('code');
  const form = { ...client, client_secret, code, grant_type: 'authorization_code' };
  return JSON.parse((await visit('/login/oauth/access_token', form)).text).access_token;
}
