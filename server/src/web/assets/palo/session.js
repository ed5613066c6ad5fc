/** @file Who is logged in. The session lives in this tab's storage, and travels only in POST bodies. */

class Session extends EventTarget {
  get id() {
    return sessionStorage.getItem('sid') ?? '';
  }

  get user() {
    return sessionStorage.getItem('user') ?? '';
  }

  /** Whether the server, and not the user, ended the last session. */
  expired = false;

  /**
   * @param {string} id
   * @param {string} user
   */
  begin(id, user) {
    sessionStorage.setItem('sid', id);
    sessionStorage.setItem('user', user);
    this.dispatchEvent(new Event('change'));
  }

  /** @param {{expired: boolean}} why */
  end({ expired }) {
    this.expired = expired;
    sessionStorage.removeItem('sid');
    this.dispatchEvent(new Event('change'));
  }
}

export const session = new Session();
