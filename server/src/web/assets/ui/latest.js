/** @file Keeping slow answers from piling up, or from overtaking newer ones. */

/**
 * Runs a job one at a time. However many calls arrive meanwhile, they cause one more run.
 * @param {(outdated: () => boolean) => Promise<void>} job It can ask whether another run is due.
 * @returns {() => Promise<void>} Settles when the last run has ended.
 */
export function latest(job) {
  /** @type {Promise<void> | undefined} */
  let running;
  let due = false;
  async function drain() {
    try {
      while (due) {
        due = false;
        await job(() => due).catch((error) => due || Promise.reject(error));
      }
    } finally {
      running = undefined;
    }
  }
  return () => {
    due = true;
    return (running ??= drain());
  };
}
