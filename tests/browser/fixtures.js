// Each test gets a server of its own with the Demo database, and fails if the page throws or
// breaks its content security policy.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test as base, expect } from '@playwright/test';

export { expect };

export const SALES = '#/cube?database=Demo&cube=Sales';

/** Starts a server, and logs in to it as a client would. */
export async function startServer() {
  const env = { ...process.env, PALO_ADMIN_PASSWORD: '', PALOMINO_LOG: 'warn' };
  const child = spawn(process.env.PALOMINO, ['serve', '--demo', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const [url] = await once(createInterface(child.stdout), 'line');
  let sid = '';
  const send = (path, params, headers) => {
    const body = new URLSearchParams({ name_database: 'Demo', name_cube: 'Sales', sid, ...params });
    return fetch(url + path, { method: 'POST', body, headers });
  };
  const call = async (path, params) => {
    const response = await send(path, params);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${text}`);
    return text;
  };
  [sid] = (await call('/server/login', { user: 'admin', extern_password: 'admin' })).split(';');
  return {
    url,
    send,
    call,
    value: async (path) => Number((await call('/cell/value', { name_path: path })).split(';')[2]),
    stop: () => (child.kill(), exited),
  };
}

export const test = base.extend({
  palo: async ({}, use) => {
    const server = await startServer();
    await use(server);
    await server.stop();
  },
  page: async ({ page }, use) => {
    const complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('dialog', (dialog) => (complaints.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) complaints.push(message.text());
    });
    await use(page);
    expect(complaints).toEqual([]);
  },
  open: async ({ page, palo }, use) => {
    await use(async (address = '', user = 'admin') => {
      await page.goto(`${palo.url}/browser${address}`);
      await logIn(page, user);
      await expect(page.getByRole('button', { name: 'Log out' })).toBeVisible();
    });
  },
});

export async function logIn(page, user, password = user) {
  await page.getByLabel('User').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

export const header = (page, role, name) => page.getByRole(role, { name, exact: true });

/** The cell of the row with this header, in the nth column in sight. */
export const cell = (page, row, nth = 0) =>
  page
    .getByRole('row')
    .filter({ has: header(page, 'rowheader', row) })
    .getByRole('gridcell')
    .nth(nth);

export const names = (page, role) => page.getByRole(role).locator('.name');

export const shown = (number) => number.toLocaleString('en-US');
