/** @file The login form. */

import { session } from '../palo/session.js';
import { Code, hasCode, read } from '../palo/wire.js';
import { fill, h } from '../ui/dom.js';
import { problem } from '../ui/notices.js';

export function loginPage() {
  document.title = 'Log in · Palomino';
  const local = ['127.0.0.1', 'localhost', '[::1]'].includes(location.hostname);
  const user = h('input', { autocomplete: 'username', autocapitalize: 'none', required: true, value: session.user });
  const password = h('input', { type: 'password', autocomplete: 'current-password' });
  const message = h(
    'div',
    {},
    session.expired && problem('Your session has ended. Log in to carry on where you were.'),
  );

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    try {
      const [[sid]] = await read('/server/login', { user: user.value, extern_password: password.value });
      session.begin(sid, user.value);
    } catch (error) {
      fill(message, problem(hasCode(error, Code.loginFailed) ? 'The user name or the password is wrong.' : error));
      password.select();
    }
  }

  return h(
    'main',
    { class: 'login' },
    h(
      'form',
      { class: 'card', onsubmit: submit },
      h('img', { src: '/browser/icon.svg', alt: '', width: 44, height: 44 }),
      h('h1', {}, 'Palomino'),
      h(
        'p',
        { class: 'hint' },
        `Log in to ${location.host} as a Palo user.`,
        local && ' A new server has admin, with the password admin.',
      ),
      h('label', {}, 'User', user),
      h('label', {}, 'Password', password),
      message,
      h('button', { class: 'button primary' }, 'Log in'),
    ),
  );
}
