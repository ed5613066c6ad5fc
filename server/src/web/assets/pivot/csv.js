/** @file The whole view as a CSV file. */

import { h, range } from '../ui/dom.js';

/** @import { Sheet } from './sheet.js' */

/** Tells Excel that the file is UTF-8. */
const BYTE_ORDER_MARK = '\ufeff';

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe in front.
 * @param {string | number | undefined} value
 */
function field(value) {
  if (typeof value !== 'string') return String(value ?? '');
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {Sheet} sheet */
export async function downloadCsv(sheet) {
  const { rows, columns, cube } = sheet;
  /** @type {string[]} */
  const lines = [];
  /** @param {(string | number | undefined)[]} values */
  const line = (values) => `${values.map(field).join()}\r\n`;
  await sheet.eachRow('download', (cells, row) => {
    const names = rows.at(row).map(({ member }) => member.name);
    lines.push(line([...names, ...cells.map(({ value, error }) => (error ? `#${error.short}` : value))]));
  });
  const header = line([...rows.names, ...range(0, columns.length).map((column) => columns.label(column))]);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, header, lines.join('')], { type: 'text/csv' }));
  h('a', { href, download: `${cube.name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
