const outageMs = 2000;

/** The page's connection, with a plug that can be pulled. The client sees only what a real outage would show it. */
export class Line {
  /** The next answer is to be cut. */
  armed = false;
  /** A request has failed, and none has got through since. */
  down = false;
  #plug = new AbortController();

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** @type {(url: string, init: RequestInit) => Promise<Response>} */
  fetch = async (url, init) => {
    const response = await fetch(url, { ...init, signal: AbortSignal.any([this.#plug.signal, ...(init.signal ? [init.signal] : [])]) });
    if (response.ok && this.down) this.report(false);
    return response;
  };

  /** @param {boolean} down */
  report(down) {
    this.down = down;
    this.changed();
  }

  cut() {
    this.armed = false;
    if (this.#plug.signal.aborted) return;
    this.#plug.abort();
    setTimeout(() => (this.#plug = new AbortController()), outageMs);
  }
}
