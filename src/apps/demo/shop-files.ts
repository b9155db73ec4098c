// The small project that the demo's history is played on.

export const SHOP_FILES: Readonly<Record<string, string>> = {
  'package.json': `{
  "name": "shop",
  "type": "module",
  "scripts": { "test": "node --test" },
  "dependencies": {
    "express": "^5.1.0"
  }
}
`,
  'README.md': `# Shop

A small storefront API.

Run it with \`npm start\`.
`,
  '.gitignore': '.env\n',
  '.env': 'SESSION_SECRET=change-me\n',
  'src/server.ts': `import express from 'express';
import { login } from './auth/login.ts';
import { listProducts } from './products.ts';

const app = express();
app.use(express.json());

app.get('/products', listProducts);
app.post('/login', login);

app.listen(3000);
`,
  'src/products.ts': `import type { Request, Response } from 'express';
import { db } from './db.ts';

export async function listProducts(req: Request, res: Response) {
  const products = await db.products.all();
  res.json(products);
}
`,
  'src/auth/login.ts': `import type { Request, Response } from 'express';
import { db } from '../db.ts';
import { createSession } from './sessions.ts';

export async function login(req: Request, res: Response) {
  const user = await db.users.byEmail(req.body.email);
  if (!user || !(await user.checkPassword(req.body.password))) {
    return res.status(401).json({ error: 'Wrong email or password' });
  }
  const session = createSession(user.id);
  res.cookie('sid', session, { httpOnly: true });
  res.json({ name: user.name });
}
`,
  'test/login.test.ts': `import assert from 'node:assert';
import { beforeEach, test } from 'node:test';
import { limiter, post } from './server.ts';

test('a wrong password is refused', async () => {
  const response = await post('/login', { email: 'a@example.com', password: 'no' });
  assert.equal(response.status, 401);
});
`,
  'src/auth/sessions.ts': `import { randomUUID } from 'node:crypto';

const sessions = new Map<string, number>();

export function createSession(userId: number): string {
  const id = randomUUID();
  sessions.set(id, userId);
  return id;
}
`,
};

export const REDIS_SESSIONS = `import { randomUUID } from 'node:crypto';
import { redis } from '../redis.ts';

const ONE_WEEK = 7 * 24 * 60 * 60;

export async function createSession(userId: number): Promise<string> {
  const id = randomUUID();
  await redis.set(\`session:\${id}\`, userId, 'EX', ONE_WEEK);
  return id;
}
`;

export const REDIS_CLIENT = `import Redis from 'ioredis';

export const redis = new Redis(process.env.REDIS_URL);
`;

export const TOKENS = `import jwt from 'jsonwebtoken';

export function signToken(userId: number): string {
  return jwt.sign({ sub: userId }, process.env.SESSION_SECRET, { expiresIn: '7d' });
}
`;

export const LIMITER = `import { RateLimiterRedis } from 'rate-limiter-flexible';
import { redis } from '../redis.ts';

// Five attempts a minute for each address.
const limiter = new RateLimiterRedis({ storeClient: redis, points: 5, duration: 60 });

export async function allow(address: string): Promise<boolean> {
  return limiter.consume(address).then(() => true, () => false);
}
`;

export const FAILED_TESTS = `\x1b[32m✓ a right password signs in\x1b[0m
\x1b[31m✗ a wrong password is refused\x1b[0m
  AssertionError: 429 == 401
      at test/login.test.ts:7:10
pass 11
fail 1`;

export const PASSED_TESTS = 'pass 12\nfail 0';
