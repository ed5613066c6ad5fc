/** @file Building elements. Strings always become text nodes; nothing here parses markup. */

/** @typedef {Node | string | false | null | undefined} Child */
/**
 * Attributes, and listeners named like `onclick`. A name that starts with `--` is a CSS variable.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Props
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {...(Child | Child[])} children
 */
export function h(tag, props = {}, ...children) {
  return build(document.createElement(tag), props, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props} [props]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, props = {}, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), props, children);
}

/**
 * Replaces an element's children. If one with a `data-key` had the focus, its successor gets it.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const key = parent.contains(focused) && focused?.getAttribute('data-key');
  parent.replaceChildren(...present(children));
  if (key) focusKey(parent, key);
}

/**
 * @param {Element} parent
 * @param {string} key
 */
export function focusKey(parent, key) {
  const found = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (found instanceof HTMLElement) found.focus({ preventScroll: true });
}

/**
 * @template {HTMLElement | SVGElement} Built
 * @param {Built} element
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 */
function build(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (value === undefined) continue;
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (name.startsWith('--')) element.style.setProperty(name, String(value));
    else if (typeof value !== 'boolean' || name.startsWith('aria-')) element.setAttribute(name, String(value));
    else element.toggleAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));
}

/** @param {...(string | false | undefined)} names */
export function classes(...names) {
  return names.filter(Boolean).join(' ');
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * The whole numbers from `start` up to, but without, `end`.
 * @param {number} start
 * @param {number} end
 */
export function range(start, end) {
  return Array.from({ length: Math.max(0, end - start) }, (_, offset) => start + offset);
}
