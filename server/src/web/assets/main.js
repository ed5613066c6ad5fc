/** @file Shows the login form or the application, whichever the session calls for. */

import { loginPage } from './pages/login.js';
import { startShell } from './pages/shell.js';
import { forgetHierarchies } from './palo/hierarchy.js';
import { session } from './palo/session.js';
import { reportError } from './ui/notices.js';

const root = /** @type {HTMLElement} */ (document.getElementById('app'));
let running = new AbortController();

function start() {
  running.abort();
  running = new AbortController();
  // Nothing that one user has seen may be left for the next.
  forgetHierarchies();
  document.querySelectorAll('body > :not(#app)').forEach((leftover) => leftover.remove());
  root.replaceChildren(session.id ? startShell(running.signal) : loginPage());
  root.querySelector('input')?.focus();
}

addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  if (session.id) reportError(event.reason);
});
session.addEventListener('change', start);
start();
