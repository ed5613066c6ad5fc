/** @file Numbers as the user's locale writes them, in both directions. */

/** @param {Intl.NumberFormatOptions} options */
const formatter = (options) => new Intl.NumberFormat(undefined, { numberingSystem: 'latn', ...options });

const whole = formatter({ maximumFractionDigits: 0 });
const twoPlaces = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const tiny = formatter({ maximumSignificantDigits: 2 });
const scientific = formatter({ notation: 'scientific', maximumSignificantDigits: 4 });
const precise = formatter({ maximumSignificantDigits: 15 });
const sixDigits = formatter({ maximumSignificantDigits: 6 });
const abbreviated = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
const share = formatter({ style: 'percent', maximumSignificantDigits: 2 });

/** @param {Intl.NumberFormatPartTypes} type */
const separator = (type) => precise.formatToParts(1234567.5).find((part) => part.type === type)?.value;
const DECIMAL = separator('decimal') ?? '.';
const GROUP = (separator('group') ?? ',').replace(/\s/, ' ');

/**
 * Rounded for a table, but never so far that a filled cell looks like 0.
 * @param {number} value
 * @param {boolean} [decimals] Whether to show two decimal places, as its neighbours do.
 */
export function rounded(value, decimals = hasFraction(value)) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-6)) return scientific.format(value);
  if (size > 0 && size < 0.01) return tiny.format(value);
  return (decimals ? twoPlaces : whole).format(value);
}

/**
 * Whether a number has a fraction that is more than the noise of adding up.
 * @param {number} value
 */
export function hasFraction(value) {
  return Math.abs(value - Math.round(value)) > Math.min(1e-4, Math.abs(value) * 1e-12);
}

/** @param {number} value */
export function exact(value) {
  const size = Math.abs(value);
  return size >= 1e21 || (size > 0 && size < 1e-9) ? editable(value) : precise.format(value);
}

/** @param {number} value */
export const factor = (value) => sixDigits.format(value);

/** @param {number} value */
export const compact = (value) => (Math.abs(value) < 1e15 ? abbreviated : scientific).format(value);

/** @param {number} fraction */
export const percent = (fraction) =>
  fraction > 0 && fraction < 1e-4 ? `< ${share.format(1e-4)}` : share.format(fraction);

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${rounded(count)} ${count === 1 ? noun : plural}`;
}

/**
 * The text from which editing starts, which {@link parseNumber} reads back.
 * @param {number} value
 */
export function editable(value) {
  return String(value).replace('.', DECIMAL);
}

/**
 * Reads what the user typed. Group separators must stand where they belong, so that `1,5` typed by
 * the habit of another country is refused instead of becoming 15.
 * @param {string} typed
 */
export function parseNumber(typed) {
  const text = typed.trim().replace('−', '-').replace(/\s/g, ' ');
  const grouped = `[1-9]\\d{0,2}(?:[${GROUP}]\\d{2,3})*[${GROUP}]\\d{3}`;
  const valid = new RegExp(`^[-+]?(?:${grouped}|\\d*)(?:[${DECIMAL}]\\d*)?(?:e[-+]?\\d+)?$`, 'i').test(text);
  const value = valid && text ? Number(text.replaceAll(GROUP, '').replace(DECIMAL, '.')) : NaN;
  if (Number.isFinite(value)) return value;
  throw new Error(`“${typed}” is not a number. Write it like ${precise.format(-1234.5)}.`);
}
