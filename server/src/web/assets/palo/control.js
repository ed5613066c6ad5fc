/** @file The server's test controls: the request log and the snapshots. Only administrators have them. */

import { session } from './session.js';
import { Code, refusal, send } from './wire.js';

/** @typedef {{kind: string, harm: 'crash' | 'wrong-data', message: string}} Warning */
/**
 * @typedef {object} LogEntry
 * @property {number} id
 * @property {number} time
 * @property {number} microseconds
 * @property {string | null} user
 * @property {string} path
 * @property {string} query
 * @property {string} reply
 * @property {{code: number, description: string, message: string} | null} error
 * @property {Warning | null} warning
 * @property {number | null} fault
 * @property {boolean} dropped
 */
/** @typedef {{name: string, time: number, databases: string[], cells: number}} Snapshot */

/**
 * @param {'GET' | 'POST' | 'DELETE'} method
 * @param {string[]} endpoint
 * @param {Record<string, string>} [params]
 */
async function control(method, endpoint, params = {}) {
  const sid = session.id;
  const body = new URLSearchParams({ ...params, sid, method, endpoint: endpoint.map(encodeURIComponent).join('/') });
  const response = await send('/browser/control', { method: 'POST', body });
  const answer = await response.json();
  if (response.ok) return answer;
  if (response.status === 403) throw new Error('Only administrators may see the requests and the snapshots.');
  throw refusal(sid, response.status === 401 ? Code.invalidSession : 0, answer.error);
}

/** @type {(after: number) => Promise<{entries: LogEntry[], next: number, cleared: number}>} */
export const readLog = (after) => control('GET', ['log'], { after: String(after) });

/** @type {() => Promise<{warning: Warning, count: number}[]>} */
export const readWarnings = () => control('GET', ['warnings']);

export const clearLog = () => control('DELETE', ['log']);

/** @type {() => Promise<Snapshot[]>} */
export const listSnapshots = () => control('GET', ['snapshots']);

/** @param {string} name */
export const takeSnapshot = (name) => control('POST', ['snapshots', name]);

/** @param {string} name */
export const restoreSnapshot = (name) => control('POST', ['snapshots', name, 'restore']);

/** @param {string} name */
export const deleteSnapshot = (name) => control('DELETE', ['snapshots', name]);
