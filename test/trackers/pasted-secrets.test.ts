// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Templates are among the placeholders that are tested.
import { expect, test } from 'vitest';
import { findSecret } from '../../src/trackers/text/secret-scan.ts';

// The values are put in here, so that no scanner takes this file for a leak.
const noise = (length: number): string => 'q7Zk2Xw9Lm4Rt8Vb'.repeat(20).slice(0, length);
const VALUES = {
  SHORT: ['tr0', 'ut9'].join(''),
  WORD: ['mari', 'gold'].join(''),
  ODD: ['Pl', '@te$', 'au!7'].join(''),
  HEX: '9f3c71ab'.repeat(5),
  BASE64: btoa(`ana:${noise(8)}`),
};
const fill = (text: string): string =>
  text.replace(/«(\w+)»/g, (_, name) => VALUES[name] ?? noise(Number(name)));

test.each([
  'curl -u ana:«HEX» https://git.shop.test/api/v1/user',
  "curl -sS \\\n  --user 'ana:«ODD»' https://shop.test",
  'curl -su ana:«WORD» https://shop.test',
  'curl https://pay.test/charges -u «32»:',
  'mysql -h db -u root -p«WORD» shop',
  "mysqldump -uroot -p'«ODD»' shop > shop.sql",
  'sshpass -p «WORD» ssh deploy@shop.test',
  'docker login -u ana -p «SHORT» registry.test',
  'redis-cli -h cache -a «SHORT» ping',
  'sqlcmd -S db -U sa -P «ODD»',
  'wget --user ana --password «WORD» https://shop.test',
  'psql-backup --password=«WORD»',
  'deploy --api-key «20»',
  'DB_PASSWORD=«SHORT»',
  'DB_PASSWORD=«WORD».«WORD»',
  '| Password | «SHORT» |',
  'DB_PASSWORD=#«SHORT»',
  'DB_PASSWORD=«WORD»secret',
  'DB\\_PASSWORD=«WORD»',
  'It starts with `PGPASSWORD=«WORD» psql` only.',
  'export SMTP_PASS="«ODD»"',
  '    - JWT_SECRET=«WORD»',
  'SECRET_KEY_BASE=«HEX»',
  'ADMIN_PASSWORD=904417',
  'database:\n  user: shop\n  password: «WORD»\n',
  '  POSTGRES_PASSWORD: «WORD» # staging',
  '- name: DB_PASSWORD\n  value: «SHORT»',
  '{"user":"ana","password":"«WORD»"}',
  'body: "{\\"client_secret\\":\\"«12»\\"}"',
  '[client]\npassword = «SHORT»',
  'spring.datasource.password=«WORD»',
  "const adminPassword = '«ODD»';",
  "define('DB_PASSWORD', '«SHORT»');",
  '<password>«SHORT»</password>',
  '**Password:** `«ODD»`',
  'Log in as ana, the password is «SHORT».',
  'I used the token «HEX» and got 401.',
  "CREATE USER shop IDENTIFIED BY '«WORD»';",
  'machine git.shop.test login ana password «WORD»',
  'redis://:«WORD»@cache:6379/0',
  'amqp://shop:«SHORT»@queue/',
  'postgresql+psycopg://shop:«ODD»@db/shop',
  'git clone https://«HEX»@git.shop.test/a/b.git',
  'GET /api/v1/repos?access_token=«HEX»&page=2',
  'Server=db;User Id=sa;Password=«WORD»;Encrypt=true',
  'AccountName=shop;AccountKey=«64»==;',
  'Authorization: Basic «BASE64»',
  '"Authorization": "token «HEX»"',
  'curl -H "X-Api-Key: «12»" https://shop.test',
  'PRIVATE-TOKEN: «20»',
  'Cookie: theme=dark; sessionid=«20»',
  'Set-Cookie: connect.sid=s%3A«24»; HttpOnly',
  'It logs dckr_pat_«27» at start.',
  'It logs gsk_«52» at start.',
])('finds the secret in %j', (text) => {
  expect(findSecret(fill(text))).toBeDefined();
});

test.each([
  'curl -u ana:$TOKEN https://shop.test',
  'curl -u user:password https://shop.test',
  'docker run -u 1000:1000 -p 8080:80 shop',
  'mysql -u root -p shop',
  'mysql -P3306 --protocol tcp',
  'The --password option is ignored, and so is --token when it is empty.',
  'docker login --password-stdin',
  'DB_PASSWORD=<password>',
  'DB_PASSWORD=xxx',
  'DB_PASSWORD=changeme',
  'DB_PASSWORD=********',
  'DB_PASSWORD=[REDACTED]',
  'DB_PASSWORD=\nDB_HOST=db1',
  'API_KEY=your-api-key-here',
  'DB_PASSWORD_FILE=/run/secrets/db',
  'PWD=/srv/shop2',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'password = process.env.DB_PASSWORD',
  "password = os.environ['DB_PASSWORD']",
  'connect(user=user, password=password)',
  'const password = hashed;',
  'interface Login {\n  password: string\n  token: Uint8Array\n}',
  "errors = { password: 'It is too short' }",
  'Password: required',
  'Forgot password: nothing happens after 30 seconds.',
  'The password is base64-encoded, and the password is SHA256.',
  'Tests that pass: 1204, bypass=true, max_token=4096',
  'https://user:password@shop.test and postgres://shop:<password>@db/shop',
  'redis://:${REDIS_PASSWORD}@cache and http://localhost:3000/@ana',
  '//registry.test/:_authToken=<token>',
  'Authorization: Bearer YOUR_ACCESS_TOKEN',
  'Authorization: Basic authentication is refused.',
  'Cookie: theme=dark; sessionid=...',
  `ghp_${'x'.repeat(36)}`,
])('lets %j pass', (text) => {
  expect(findSecret(text)).toBeUndefined();
});

test('finds a secret anywhere in a long text', () => {
  for (let length = 65_500; length < 65_545; length += 4)
    expect(findSecret(`${'.'.repeat(length)} ghp_${noise(36)}`)).toBe('a GitHub token');
});
