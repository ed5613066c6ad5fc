/**
 * @file The address, whose fragment names a page and all that it shows, as in
 * `#/cube?database=Demo&cube=Sales`. It holds names, not ids, so a link outlives a reload of the data.
 */

/** @typedef {{page: string, params: URLSearchParams}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, page, query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page: page ?? '', params: new URLSearchParams(query) };
}

/**
 * @param {string} page
 * @param {URLSearchParams | Record<string, string>} [params]
 */
export function link(page, params = {}) {
  const query = String(new URLSearchParams(params));
  return `#/${page}${query && '?'}${query}`;
}

/**
 * Records what the page already shows, as a step that Back undoes.
 * @param {string} address
 */
export function remember(address) {
  if (address !== location.hash) history.pushState(null, '', address);
}
