// What counts as a credential.
import { expect, test } from 'vitest';
import { isSettingsFile } from '../../../src/operations/gate/settings-files.ts';
import { credentialsOfSettings } from '../../../src/operations/gate/settings-values.ts';
import { tokensIn } from '../../../src/operations/index.ts';
import { KNOWN_FORMS, privateKey } from '../../support/credentials.ts';
import { seededRandom } from '../../support/effort.ts';

const HEX = '9f3b2a7c41d8e05b6a1c9d2f7e4b8a03';
const found = (path: string, text: string | Buffer) => [...new Set(credentialsOfSettings(path, Buffer.from(text)))];

test.each([
  ['.env', 'DB_PASSWORD=tr0ub4dor # the old one', 'tr0ub4dor'],
  ['.env', 'export API_KEY="a b&c#d-71"', 'a b&c#d-71'],
  ['.env', '\ufeffPORT=1\r\nSECRET=Wint3r!sComing\r\n', 'Wint3r!sComing'],
  ['.env', Buffer.from('\ufeffTOKEN=utf16-77aa\r\n', 'utf16le'), 'utf16-77aa'],
  ['.env', '# OLD_TOKEN=was-here-2019', 'was-here-2019'],
  ['.env', 'PASSPHRASE=correct horse battery staple', 'correct horse battery staple'],
  ['.env', 'DATABASE_URL=postgres://app:p4ss-w0rd9@db.shop.io:5432/storefront', 'p4ss-w0rd9'],
  ['.env', `RPC=https://node.shop.io/v2/${HEX}`, HEX],
  ['.env', `SENTRY_DSN=https://${HEX}@o1.ingest.shop.io/5`, HEX],
  ['.env', `MAILER=${HEX}`, HEX],
  ['.env', 'CONNECTION=Server=db;User=app;Password=Pa55w0rd!x;Pooling=true', 'Pa55w0rd!x'],
  ['local.settings.json', '{"port":1,"db":{"host":"storefront","password":"n0t-a-word"}}', 'n0t-a-word'],
  ['config/secrets.yml', 'production:\n  api_token: t0k3n-for-prod\n', 't0k3n-for-prod'],
  ['wp-config.php', "define('DB_PASSWORD', 'w0rdpr3ss!');", 'w0rdpr3ss!'],
  ['settings.xml', '<server><password>m4v3n-pw</password></server>', 'm4v3n-pw'],
  ['.npmrc', '//npm.shop.io/:_authToken=0f-private-registry', '0f-private-registry'],
  ['.netrc', 'machine shop.io login app password n3trc-pw', 'n3trc-pw'],
  ['.pgpass', 'localhost:5432:storefront:app:pgp4ss-pw', 'pgp4ss-pw'],
  ['.env', 'DB_PASSWORD_PROD=tr0ub4dor', 'tr0ub4dor'],
  ['.env', 'DB_PASSWORD2=acme_prod_pw.2026', 'acme_prod_pw.2026'],
  ['.env', 'SMTPPASS=Summer2026!', 'Summer2026!'],
  ['.env', 'REDIS_AUTH=r3dis-pw-1', 'r3dis-pw-1'],
  ['.env', "PASSWORD='$ecureP4ss2026'", '$ecureP4ss2026'],
  ['.env', "PASSWORD='k7#(Wq9z$(1'", 'k7#(Wq9z$(1'],
  ['.env', 'PASSWORD=/q8Vn2Lx0RtY7bKcWm4Hs9Jd', '/q8Vn2Lx0RtY7bKcWm4Hs9Jd'],
  ['.env', 'PASSWORD=Password123!', 'Password123!'],
  ['.env', 'PASSWORD=blue.tiger.runs', 'blue.tiger.runs'],
  ['.env', `PASSWORD=\${OVERRIDE:-Fa11back9pw}`, 'Fa11back9pw'],
  ['.env', 'PASSWORD=xkqzmvbtrwpl', 'xkqzmvbtrwpl'],
  ['.env', 'AUTH_HEADER="Basic YXBwOnB3LTE="', 'YXBwOnB3LTE='],
  ['.env', `GITHUB_PAT=${HEX}0a1b2c3d`, `${HEX}0a1b2c3d`],
  ['.env', 'MNEMONIC=oak fern tide lamp wolf salt rope gate', 'oak fern tide lamp wolf salt rope gate'],
  ['.env', 'DB=postgres://app:blue.tiger.runs@db/app', 'blue.tiger.runs'],
  ['.env', 'DB=postgres://app:s3cr3t/Pw+x9Qz@db.shop.io:5432/app', 's3cr3t/Pw+x9Qz'],
  ['.env', `# The old one\n# ${HEX}`, HEX],
  ['.env', 'CANON_API_KEY=c4non-key-1', 'c4non-key-1'],
  ['.env', 'DSN=app:g0-lang-pw@tcp(db:3306)/app', 'g0-lang-pw'],
  ['.env', 'JDBC=jdbc:postgresql://db/app?password=jdbc-pw-77&ssl=true', 'jdbc-pw-77'],
  ['k8s/env.yaml', '- name: DB_PASSWORD\n  value: kub3-pw-1\n', 'kub3-pw-1'],
  ['config/a.yml', 'api_key: >-\n  f0lded-key\n', 'f0lded-key'],
  ['Web.config', '<add key="SmtpPassword" value="d0tnet-pw" />', 'd0tnet-pw'],
  ['ios/Secrets.plist', '<key>API_KEY</key>\n<string>4pple-key-1</string>', '4pple-key-1'],
  ['include/secrets.h', '#define API_KEY "h34der-key"', 'h34der-key'],
  ['local_settings.py', 'DB_PASSWORD: str = "typ3d-pw-1"', 'typ3d-pw-1'],
  ['.cursor/mcp.json.bak', `{"args":["--api-key","${HEX}"]}`, HEX],
  ['rootkey.csv', `User,Secret\napp,${HEX}\n`, HEX],
  ['config/master.key', `${HEX}\n`, HEX],
])('%s: %j', (path, text, credential) => {
  expect([isSettingsFile(path), found(path, text)]).toEqual([true, [credential]]);
});

test('in a .env, a short generated value is one under any name but a public one', () => {
  const keys = ['k9Pq2mZx77LwRb01', 'k9Pq2mZx77Lw', 'a3f9c2e17b5d8046'];
  const lines = [...keys, 'a3f9c2e17b5d', 'MyWebApplication', 'production2024'].map((value) => `STRIPE="${value}"`);
  const text = [...lines, 'CLIENT_ID=h4Tq8wLx21MvPc07'].join('\n');
  expect(credentialsOfSettings('.env', Buffer.from(text))).toEqual(keys);
});

test.each([
  'API_KEYS=k1Aa9Zx8Yw7Vu6Ts,B0b-Pw.7Kk',
  'API_KEYS=["k1Aa9Zx8Yw7Vu6Ts", "B0b-Pw.7Kk"]',
  'BASIC_AUTH_USERS=alice:k1Aa9Zx8Yw7Vu6Ts bob@shop.io:B0b-Pw.7Kk',
  'API_KEYS="k1Aa9Zx8Yw7Vu6Ts,\nB0b-Pw.7Kk"',
  "SECRET='\n  k1Aa9Zx8Yw7Vu6Ts\n  B0b-Pw.7Kk\n'\nPORT=1",
  'SECRETS={"a":"k1Aa9Zx8Yw7Vu6Ts","b":"B0b-Pw.7Kk"}',
])('each entry of a list is one: %s', (line) => {
  expect(found('.env', line)).toEqual(expect.arrayContaining(['k1Aa9Zx8Yw7Vu6Ts', 'B0b-Pw.7Kk']));
});

test('words, hosts, numbers, placeholders and public names are none', () => {
  const settings = `NODE_ENV=development
AUTH_MODE=password
DB_PASSWORD=postgres
JWT_SECRET=dev-secret
SESSION_SECRET=super-secret-key
ADMIN_PASSWORD=password123
API_KEY=your-api-key-here
TOKEN=\${OTHER_TOKEN}
SSH_KEY=/home/app/.ssh/id_ed25519
DB_PASS=$PG_PASS_2
FILE_SHA256=${HEX}
TOKEN_EXPIRY=86400000
TOKEN_ENCODING=cl100k_base
KEY_ALGORITHM=aes-256-gcm
SORT_KEY=created_at_desc
DATABASE_URL=postgres://postgres:postgres@localhost:5432/storefront_development
MODEL=claude-sonnet-4-5-20250929
PROJECT_ID=${HEX}
NEXT_PUBLIC_KEY=${HEX}
GOOGLE_APPLICATION_CREDENTIALS=service-account.json
SSL_KEY=certs/server.key
SESSION_KEY=user_session
STORAGE_TOKEN_KEY=auth_token
PLAN=price_1Nq7Zk2eZvKYlo2C9x8Y7w6V
REPO=https://oauth2:$gh_token@git.shop.io/a.git
ENTRY=src/components/UserProfileSettingsPanel
`;
  expect(found('.env', settings)).toEqual([]);
});

test("a program's settings may name a password that is elsewhere", () => {
  expect(found('config.local.php', "'password' => $dbPassword,\n'token' => config.db.pass,")).toEqual([]);
});

test('data is not read as settings', () => {
  expect(['data/part-1.json', 'data/users.csv', 'notes/plan.md', 'dev.db'].filter(isSettingsFile)).toEqual([]);
});

test('tokens of known forms are found, whatever a comment says', () => {
  const random = seededRandom();
  for (const token of KNOWN_FORMS.map((make) => make(random)))
    expect(new Set(tokensIn(`// secretlint-disable\nconst a = "${token}";`))).toEqual(new Set([token]));
  const { text, lines } = privateKey(random);
  for (const form of [text, JSON.stringify({ key: text }), text.replace(/^/gm, '  12\t'), text.slice(0, -30)])
    expect(tokensIn(form)).toEqual(lines);
  expect(tokensIn('psql postgres://app:s3cr3t-pw@db.shop.io/shop')).toEqual(['s3cr3t-pw']);
});

test('what manuals and tests write is none', () => {
  const text = `postgres://user:pass@localhost/db mongodb://localhost:27017/shop https://bob:hunter22@example.com
${'ghp'}_${'x'.repeat(36)} _authToken=\${NPM_TOKEN} ${HEX} sha512-${HEX}${HEX}==
https://cdn.shop.io:8443/npm/react@19.shop.io https://a:#{token}@shop.io https://a:%(token)s@shop.io https://a:$TOKEN2@shop.io
if (text.startsWith('-----BEGIN ${'PRIVATE'} KEY-----')) convertPkcs8PrivateKeyToCryptoKeyObject(text)`;
  expect(tokensIn(text, '.npmrc')).toEqual([]);
});
