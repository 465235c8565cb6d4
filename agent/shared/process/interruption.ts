const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Turns Ctrl-C, a scheduler's SIGTERM and a lost terminal into a request, so that a result is stored first. */
export class Interruption {
  private controller = new AbortController();

  /** Whether any signal has come, before a renewal or after. */
  happened = false;

  constructor() {
    for (const name of SIGNALS) {
      process.on(name, () => {
        this.happened = true;
        this.controller.abort(name);
      });
    }
  }

  /** Aborts at the first signal, with its name as the reason. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** A signal that aborts only at a further interruption. */
  renew(): AbortSignal {
    this.controller = new AbortController();
    return this.signal;
  }
}
