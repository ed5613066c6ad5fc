import { SALES, cell, expect, header, logIn, names, shown, test } from './fixtures.js';

const LAPTOPS = `${SALES}&rows=Products&columns=Months&at.Products=Laptops&at.Months=Jan&at.Regions=Spain&at.Years=2010&at.Datatypes=Budget`;
const PARTS = ['Laptop 13', 'Laptop 15', 'Laptop 17'];
const at = (product) => `${product},Spain,Jan,2010,Budget,Units`;
const column = (dialog, nth) => dialog.locator(`tbody td:nth-child(${nth})`);

async function fillLaptops(palo) {
  await palo.call('/cell/replace_bulk', { name_paths: PARTS.map(at).join(':'), values: '10:20:30' });
}

for (const [mode, after] of [
  ['Set the total', [20, 40, 60]],
  ['Add to the total', [30, 60, 90]],
  ['Set each cell', [120, 120, 120]],
  ['Add to each cell', [130, 140, 150]],
]) {
  test(`previews and confirms a splash: ${mode}`, async ({ page, palo, open }) => {
    await fillLaptops(palo);
    const all = await palo.value(at('All Products'));
    await open(LAPTOPS);
    await cell(page, 'Laptops').dblclick();
    const dialog = page.getByRole('dialog', { name: 'Splash a total' });
    await dialog.getByLabel('Value').fill('120');
    await dialog.getByLabel(mode).check();

    await expect(column(dialog, 3)).toHaveText(after.map(String));
    await expect(column(dialog, 1)).toHaveText(PARTS);
    await expect(column(dialog, 2)).toHaveText(['10', '20', '30']);
    await expect(column(dialog, 4)).toHaveText(after.map((value, nth) => `+${value - 10 * (nth + 1)}`));
    expect(await palo.value(at('Laptops'))).toBe(60);

    await dialog.getByRole('button', { name: 'Change 3 cells' }).click();
    const total = after.reduce((sum, value) => sum + value);
    await expect(page.getByRole('gridcell')).toHaveText([total, ...after].map(shown));
    expect(await Promise.all(PARTS.map((part) => palo.value(at(part))))).toEqual(after);
    expect(await palo.value(at('All Products'))).toBe(all - 60 + total);
  });
}

test('a cancelled splash changes nothing', async ({ page, palo, open }) => {
  await fillLaptops(palo);
  await open(LAPTOPS);
  await cell(page, 'Laptops').click();
  await page.keyboard.press('Delete');
  await expect(page.getByRole('dialog')).toContainText('3 base cells will change. Zero empties them.');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('grid')).toBeFocused();
  expect(await palo.value(at('Laptops'))).toBe(60);
});

test('a splash is previewed anew if its cells change meanwhile', async ({ page, palo, open }) => {
  await fillLaptops(palo);
  await open(LAPTOPS);
  await cell(page, 'Laptops').click();
  await page.keyboard.type('120');
  const dialog = page.getByRole('dialog');
  await expect(column(dialog, 3)).toHaveText(['20', '40', '60']);
  await palo.call('/cell/replace', { name_path: at('Laptop 17'), value: 0 });
  await dialog.getByRole('button', { name: 'Change 3 cells' }).click();
  await expect(column(dialog, 3)).toHaveText(['40', '80']);
  expect(await palo.value(at('Laptops'))).toBe(30);
});

test('edits, undoes and splashes by keyboard alone', async ({ page, palo, open }) => {
  await fillLaptops(palo);
  await open(LAPTOPS);
  await expect(cell(page, 'Laptops')).toHaveText('60');
  const { keyboard } = page;
  await keyboard.press('ArrowDown');
  await keyboard.type('1,500\n2,5\n');
  await expect(page.getByRole('alert')).toHaveText('“2,5” is not a number. Write it like -1,234.5.');
  await keyboard.press('Escape');
  await keyboard.type('25\n');
  await expect(page.getByRole('gridcell')).toHaveText(['1,555', '1,500', '25', '30']);
  await keyboard.press('Control+z');
  await expect(cell(page, 'Laptops')).toHaveText('1,550');

  await keyboard.press('Control+Home');
  await keyboard.type('3100');
  await expect(page.getByRole('button', { name: 'Change 3 cells' })).toBeEnabled();
  await keyboard.press('Enter');
  await expect(page.getByRole('gridcell')).toHaveText(['3,100', '3,000', '40', '60']);

  await keyboard.press('Backspace');
  await expect(names(page, 'rowheader')).toHaveText(['All Products', 'Desktops', 'Laptops', 'Accessories']);
  await keyboard.press('Space');
  await expect(header(page, 'rowheader', 'Laptop 13')).toBeVisible();
  await keyboard.press('Shift+Tab');
  await expect(page.getByRole('button', { name: 'Arrange Measures' })).toBeFocused();
  await keyboard.press('Enter');
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expect(header(page, 'columnheader', 'Gross Profit')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Arrange Measures' })).toBeFocused();
});

test('saves an edit that is left by an arrow or a click', async ({ page, palo, open }) => {
  await fillLaptops(palo);
  await open(LAPTOPS);
  await cell(page, 'Laptop 13').click();
  await page.keyboard.type('1');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.type('2');
  await cell(page, 'Laptop 17').click();
  await page.keyboard.type('3');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('gridcell')).toHaveText(['33', '1', '2', '30']);
  expect(await palo.value(at('Laptops'))).toBe(33);
});

test('reads numbers as the locale writes them', async ({ browser, palo }) => {
  const page = await browser.newPage({ locale: 'de-DE' });
  await page.goto(`${palo.url}/${LAPTOPS}`);
  await logIn(page, 'admin');
  await cell(page, 'Laptop 13').click();
  await page.keyboard.type('1.234,5\n');
  await expect(cell(page, 'Laptop 13')).toHaveText('1.234,50');
  expect(await palo.value(at('Laptop 13'))).toBe(1234.5);
  await page.close();
});

test('a user sees and changes only what their rights allow', async ({ page, palo, open }) => {
  await fillLaptops(palo);
  const limit = { name_cube: '#_GROUP_DIMENSION_DATA_Products', name_path: 'poweruser,Laptop 17', value: 'N' };
  await palo.call('/cell/replace', limit);
  await open(LAPTOPS, 'poweruser');
  await expect(page.getByRole('gridcell')).toHaveText(['60', '10', '20', 'No access']);
  await expect(page.getByRole('link', { name: 'Requests' })).toHaveCount(0);

  await page.keyboard.type('120');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('alert')).toContainText('right');
  await expect(dialog.getByRole('table')).toHaveCount(0);
  await expect(dialog.getByRole('button', { name: 'Splash' })).toBeDisabled();
  await page.keyboard.press('Escape');

  await palo.call('/cell/replace', { name_cube: '#_CONFIGURATION', name_path: 'HideElements', value: 'Y' });
  await expect(names(page, 'rowheader')).toHaveText(['Laptops', 'Laptop 13', 'Laptop 15']);
});
