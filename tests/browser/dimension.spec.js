import { readFile } from 'node:fs/promises';
import { SALES, cell, expect, header, names, test } from './fixtures.js';

const PRODUCTS = '#/dimension?database=Demo&dimension=Products';

test('shows weights, types, attributes and several parents', async ({ page, palo, open }) => {
  const offers = { new_name: 'Offers', type: 4, name_children: 'Mouse,Monitor', weights: '0.5,1' };
  await palo.call('/element/create', { name_dimension: 'Products', ...offers });
  await palo.call('/element/create', { name_dimension: '#_Products_', new_name: 'Colour', type: 2 });
  await palo.call('/cell/replace', { name_cube: '#_Products', name_path: 'Colour,Mouse', value: 'Grey' });
  await open(PRODUCTS);
  await expect(page.getByRole('treeitem', { name: /Mouse/ })).toHaveText(/Mouse× 0.52 parents/);

  await page.keyboard.type('MOU');
  await expect(names(page, 'treeitem')).toHaveText(['Mouse']);
  const details = page.getByRole('complementary', { name: 'Element' });
  await expect(details).toContainText('TypeNumeric');
  await expect(details).toContainText('ColourGrey');
  await expect(details.getByRole('button')).toHaveText([/Accessories× 1/, /Offers× 0.5/]);
  await details.getByRole('button', { name: /Accessories/ }).click();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowDown');
  await expect(details.getByRole('heading', { level: 2 })).toHaveText('Monitor');
});

test('shows markup as text, everywhere', async ({ page, palo, open }) => {
  const name = '<img src=x onerror=alert(1)>';
  await palo.call('/element/rename', { name_dimension: 'Products', name_element: 'Laptops', new_name: name });
  await palo.call('/element/rename', { name_dimension: 'Products', name_element: 'Desktops', new_name: '=1+1' });
  const onlyText = async (locator) => {
    await expect(locator).toContainText(name);
    await expect(page.locator('img:not([src="/browser/icon.svg"])')).toHaveCount(0);
  };
  await open(`${SALES}&chart=bars`);
  await expect(names(page, 'rowheader').nth(2)).toHaveText(name);
  await onlyText(page.getByRole('figure'));
  await onlyText(page.getByRole('complementary'));

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'CSV' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toContain("\r\n'=1+1,");
  await cell(page, name).dblclick();
  await onlyText(page.getByRole('dialog'));
  await page.keyboard.press('Escape');

  await page
    .getByRole('navigation')
    .getByRole('link', { name: /^Products/ })
    .click();
  await onlyText(page.getByRole('tree'));
  await page.getByRole('link', { name: 'Requests' }).click();
  await onlyText(page.locator('.log'));
  await page.getByRole('link', { name: 'Snapshots' }).click();
  await page.getByLabel('Name of the snapshot').fill(name);
  await page.keyboard.press('Enter');
  await onlyText(page.getByRole('table'));
});

test('draws only what is in sight of 100,000 elements', async ({ page, palo, open }) => {
  const leaves = Array.from({ length: 100_000 }, (_, nth) => `Customer ${nth}`).join();
  const customers = { name_dimension: 'Customers' };
  await palo.call('/dimension/create', { new_name: 'Customers' });
  await palo.call('/element/create_bulk', { ...customers, name_elements: leaves, type: 1 });
  await palo.call('/element/create', { ...customers, new_name: 'All', type: 4, name_children: leaves });
  await palo.call('/cube/create', { new_name: 'Orders', name_dimensions: 'Customers,Months' });
  await palo.call('/cell/replace', { name_cube: 'Orders', name_path: 'Customer 99999,Jan', value: 7 });
  const elementCount = () => page.locator('main *').count();

  await open('#/dimension?database=Demo&dimension=Customers');
  await expect(names(page, 'treeitem').first()).toHaveText('All');
  await page.keyboard.press('End');
  await expect(names(page, 'treeitem').last()).toHaveText('Customer 99999');
  expect(await elementCount()).toBeLessThan(2000);
  await page.keyboard.type('r 5432');
  await expect(page.getByRole('status')).toHaveText('11 matches');

  await page.getByRole('link', { name: /Orders/ }).click();
  await expect(cell(page, 'All')).toHaveText('7');
  await page.keyboard.press('Control+ArrowDown');
  await expect(cell(page, 'Customer 99999')).toHaveText('7');
  await page.getByRole('grid').evaluate((grid) => grid.scrollTo(0, 50_001 * 30));
  await expect(header(page, 'rowheader', 'Customer 50000')).toBeVisible();
  expect(await elementCount()).toBeLessThan(2000);
  await page.getByRole('button', { name: 'Hide empty rows' }).click();
  await expect(names(page, 'rowheader')).toHaveText(['All', 'Customer 99999']);
});
