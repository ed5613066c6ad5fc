import { expect, test } from './fixtures.js';

test('follows the request log, with errors and warnings', async ({ page, palo, open }) => {
  await open('#/requests');
  const calls = page.locator('.log summary code');
  await expect(calls).toHaveText(['/server/login']);

  await palo.send('/cube/info', { name_cube: 'Costs' });
  await palo.send('/server/databases', {}, { 'X-PALO-SV': '1' });
  await palo.call('/database/info');
  await expect(calls).toHaveText(['/database/info', '/server/databases', '/cube/info', '/server/login']);
  await expect(page.locator('.cautions')).toContainText('Would crash Palo, 1 call');

  await page.getByRole('button', { name: 'Problems only' }).click();
  await expect(calls).toHaveText(['/server/databases', '/cube/info']);
  await calls.last().click();
  await expect(page.locator('details[open] .problem')).toContainText('Costs');
  await page.getByRole('button', { name: 'Clear' }).click();
  await expect(page.getByRole('main')).toContainText('No calls yet');
});

test('takes, restores and deletes a snapshot', async ({ page, palo, open }) => {
  const path = 'Mouse,Spain,Jan,2009,Actual,Units';
  const before = await palo.value(path);
  await open('#/snapshots');
  await page.getByLabel('Name of the snapshot').fill('before/after 100%');
  await page.getByRole('button', { name: 'Take snapshot' }).click();
  await expect(page.getByRole('row', { name: /before\/after 100%/ })).toContainText('12,960');

  await palo.call('/cell/replace', { name_path: path, value: before + 1 });
  for (const verb of ['Restore', 'Delete']) {
    await page.getByRole('table').getByRole('button', { name: verb }).click();
    await page.getByRole('dialog').getByRole('button', { name: verb }).click();
    await expect.poll(() => palo.value(path)).toBe(before);
  }
  await expect(page.getByRole('main')).toContainText('No snapshots yet');
});
