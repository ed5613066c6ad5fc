/** @file Calls to the server, and Palo's rows. */

import { session } from './session.js';

/** @typedef {Record<string, string | number>} Params */

export const Code = { loginFailed: 1004, notAuthorized: 1009, invalidSession: 1015, cubeOutdated: 5011 };

export class PaloError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   */
  constructor(code, message) {
    super(`${message.charAt(0).toUpperCase()}${message.slice(1)}.`);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {number} code
 */
export function hasCode(error, code) {
  return error instanceof PaloError && error.code === code;
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
export function send(path, request) {
  return fetch(path, request).catch(() => {
    throw new Error('The server does not answer. Is it still running?');
  });
}

/**
 * @param {string} path
 * @param {Params} [params]
 * @param {Record<string, string>} [headers]
 */
export async function post(path, params = {}, headers = {}) {
  const sid = session.id;
  const response = await send(path, { method: 'POST', headers, body: new URLSearchParams({ ...params, sid }) });
  if (response.ok) return response;
  const [code, description, message] = parseRows(await response.text())[0] ?? [];
  throw refusal(sid, Number(code), message || description || `the server answered ${response.status}`);
}

/**
 * The error for a refused call. If the server no longer knows the session, that ends it here too.
 * @param {string} sid
 * @param {number} code
 * @param {string} message
 */
export function refusal(sid, code, message) {
  if (code === Code.invalidSession && sid && sid === session.id) session.end({ expired: true });
  return new PaloError(code, message);
}

/**
 * Makes one of Palo's calls that change no data, by a way that keeps it out of the request log.
 * @param {string} path
 * @param {Params} [params]
 * @param {Record<string, string>} [headers]
 */
export async function read(path, params, headers) {
  return parseRows(await (await post(`/browser/read${path}`, params, headers)).text());
}

/**
 * Rows end in a line feed and fields in `;`. Text is quoted, with `"` doubled.
 * @param {string} text
 */
export function parseRows(text) {
  /** @type {string[][]} */
  const rows = [];
  /** @type {string[]} */
  let row = [];
  for (let at = 0; at < text.length;) {
    if (text[at] === '\n') {
      rows.push(row);
      row = [];
      at += 1;
    } else if (text[at] === '"') {
      let end = text.indexOf('"', at + 1);
      while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
      if (end < 0) break;
      row.push(text.slice(at + 1, end).replaceAll('""', '"'));
      at = end + 2;
    } else {
      const end = text.indexOf(';', at);
      if (end < 0) break;
      row.push(text.slice(at, end));
      at = end + 1;
    }
  }
  return rows;
}

/** @param {string} list */
export function numbers(list) {
  return list ? list.split(',').map(Number) : [];
}
