import { readFile } from 'node:fs/promises';
import { SALES, cell, expect, header, logIn, names, shown, test } from './fixtures.js';

const at = (product, month = 'Year') => `${product},Europe,${month},All Years,Actual,Units`;

test('logs in, and lists cubes and dimensions with their sizes', async ({ page, palo }) => {
  await page.goto(palo.url);
  await logIn(page, 'admin', 'wrong');
  await expect(page.getByRole('alert')).toHaveText('The user name or the password is wrong.');
  await logIn(page, 'admin');
  const main = page.getByRole('main');
  await expect(main.getByRole('link', { name: /Sales/ })).toContainText('12,960 filled cells');
  await expect(
    main
      .getByRole('row', { name: /Months/ })
      .getByRole('cell')
      .nth(1),
  ).toHaveText('17');

  await main.getByRole('link', { name: /Sales/ }).click();
  await expect(cell(page, 'Laptops', 1)).toHaveText(shown(await palo.value(at('Laptops', 'Q1'))));
  await page.getByRole('button', { name: 'Log out' }).click();
  await expect(page.getByLabel('Password')).toBeVisible();
  await expect(page.getByText('Laptops')).toHaveCount(0);
});

test('pivots by menu and by dragging, and keeps the view in the address', async ({ page, palo, open }) => {
  await open(SALES);
  await page.getByRole('button', { name: 'Arrange Products' }).click();
  await page.getByRole('menuitem', { name: 'Move to filters' }).click();
  await page.locator('.chip', { hasText: 'Regions' }).dragTo(page.getByRole('group', { name: 'Rows' }));
  await page.locator('.chip', { hasText: 'Years' }).getByRole('button').first().click();
  await page.getByRole('treeitem', { name: '2009' }).click();
  await page.getByRole('button', { name: 'Swap rows and columns' }).click();

  const expected = shown(await palo.value('All Products,West,Q2,2009,Actual,Units'));
  await expect(cell(page, 'Q2', 1)).toHaveText(expected);
  await page.reload();
  await expect(names(page, 'columnheader')).toHaveText(['Europe', 'West', 'East', 'South', 'North']);
  await expect(cell(page, 'Q2', 1)).toHaveText(expected);
  await page.goBack();
  await expect(cell(page, 'West', 2)).toHaveText(expected);
});

test('drills down and up', async ({ page, palo, open }) => {
  await open(SALES);
  await header(page, 'rowheader', 'Laptops').click();
  await header(page, 'columnheader', 'Q1').click();
  await expect(cell(page, 'Laptop 15', 3)).toHaveText(shown(await palo.value(at('Laptop 15', 'Feb'))));

  await header(page, 'rowheader', 'Accessories').click({ modifiers: ['Shift'] });
  await expect(names(page, 'rowheader')).toHaveText(['Accessories', 'Monitor', 'Keyboard', 'Mouse']);
  await page.keyboard.press('Backspace');
  await expect(names(page, 'rowheader')).toHaveText(['All Products', 'Desktops', 'Laptops', 'Accessories']);
});

test('keeps the cursor in sight on a wide view', async ({ page, palo, open }) => {
  await open(
    `${SALES}&rows=Products&columns=Regions&columns=Months&depth.Regions=9&depth.Months=9&at.Measures=Turnover`,
  );
  await expect(cell(page, 'All Products')).toHaveText(/\d/);
  await page.keyboard.press('End');
  const cursor = page.getByRole('gridcell', { selected: true });
  await expect(cursor).toHaveText(shown(await palo.value('All Products,Denmark,Dec,All Years,Actual,Turnover')));
  await palo.call('/cell/replace', { name_path: 'All Products,Denmark,Dec,All Years,Actual,Turnover', value: 1e12 });
  await expect(cursor).toHaveText(/^1,000,000,000,000/);
  await expect(cursor).toBeInViewport({ ratio: 0.99 });
});

test('tells totals, rules, text, errors and empty cells apart', async ({ page, palo, open }) => {
  const elements = { name_dimension: 'Measures', name_elements: 'Price,Note,Loop,Returns', types: '1,2,1,1' };
  await palo.call('/element/create_bulk', elements);
  await palo.call('/rule/create', { definition: "['Price'] = ['Turnover'] / ['Units']", comment: 'Average price' });
  await palo.call('/rule/create', { definition: "['Loop'] = ['Loop'] + 1" });
  await palo.call('/cell/replace', { name_path: 'Mouse,Spain,Jan,2009,Actual,Note', value: 'Sold out' });
  await open(`${SALES}&rows=Measures&at.Products=Mouse&at.Regions=Spain&at.Months=Jan&at.Years=2009`);

  await expect(cell(page, 'Price')).toHaveText('19');
  await expect(cell(page, 'Note')).toHaveText('Sold out');
  await expect(cell(page, 'Loop')).toHaveText('Circular');
  await expect(cell(page, 'Returns')).toHaveText('–');
  const look = (element) => ['color', 'backgroundColor', 'fontWeight'].map((it) => getComputedStyle(element)[it]);
  const grounds = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const rows = ['Units', 'Gross Profit', 'Price', 'Note', 'Loop', 'Returns'];
    const looks = await Promise.all(rows.map((row) => cell(page, row).evaluate(look)));
    expect(new Set(looks.map(String)).size).toBe(rows.length);
    grounds.push((await page.locator('body').evaluate(look))[1]);
  }
  expect(grounds[0]).not.toBe(grounds[1]);

  const why = page.getByRole('complementary', { name: 'Why this value' });
  await cell(page, 'Price').click();
  await expect(why).toContainText("['Price'] = ['Turnover'] / ['Units']");
  await cell(page, 'Gross Profit').click();
  const cost = shown(await palo.value('Mouse,Spain,Jan,2009,Actual,Cost of Sales'));
  await expect(why.getByRole('button', { name: /Cost of Sales/ })).toHaveText(`Cost of Sales× -1${cost}`);

  await page.getByRole('button', { name: 'Hide empty rows' }).click();
  await expect(header(page, 'rowheader', 'Returns')).toHaveCount(0);
});

test('charts the view, and downloads it', async ({ page, palo, open }) => {
  await open(SALES);
  await page.getByRole('button', { name: 'Bars' }).click();
  const bars = page.getByRole('img', { name: /Bar chart/ }).locator('rect');
  await expect(bars).toHaveCount(3 * 4);
  await expect(bars.first()).toHaveText(`Desktops, Q1: ${shown(await palo.value(at('Desktops', 'Q1')))}`);
  await page.getByRole('button', { name: 'Line' }).click();
  await expect(page.getByRole('img', { name: /Line chart/ }).locator('path')).toHaveCount(3);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'CSV' }).click(),
  ]);
  const lines = (await readFile(await download.path(), 'utf8')).split('\r\n');
  const laptops = await Promise.all(['Year', 'Q1', 'Q2', 'Q3', 'Q4'].map((month) => palo.value(at('Laptops', month))));
  expect([lines[0], lines[3]]).toEqual(['\ufeffProducts,Year,Q1,Q2,Q3,Q4', `Laptops,${laptops}`]);
});

test('follows changes that others make', async ({ page, palo, open }) => {
  await open(SALES);
  await expect(cell(page, 'Laptops')).toHaveText(/\d/);
  await palo.call('/element/rename', { name_dimension: 'Products', name_element: 'Laptops', new_name: 'Portables' });
  await palo.call('/cell/replace', { name_path: at('Portables'), value: 5000 });
  await expect(cell(page, 'Portables')).toHaveText(/^5,000(\.00)?$/);
});

test('says in words what is wrong', async ({ page, palo, open }) => {
  await open(`${SALES}&at.Years=1999`);
  await expect(page.getByRole('alert')).toContainText('The link names “1999”, which this cube does not have.');
  await page.goto(`${palo.url}/browser#/cube?database=Demo&cube=Costs`);
  await expect(page.getByRole('main')).toContainText('There is no cube named “Costs”');

  await page.goto(`${palo.url}/browser${SALES}`);
  await palo.call('/_control/sessions/expire');
  await expect(page.getByRole('alert')).toContainText('Your session has ended.');
  await logIn(page, 'admin');
  await expect(cell(page, 'Laptops')).toHaveText(/\d/);
  await palo.stop();
  await expect(page.getByRole('alert').first()).toHaveText('The server does not answer. Is it still running?');
});
