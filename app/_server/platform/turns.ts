/** Lets a few work at once. The others wait in memory, in the order in which they came. */
export class Turns {
  private working = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly atOnce: number) {}

  get isIdle(): boolean {
    return this.working === 0;
  }

  /** If `signal` aborts before the turn has come, `work` is not run and its reason is thrown. */
  async take<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.working < this.atOnce) this.working++;
    else await this.wait(signal);
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.working--;
    }
  }

  private wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        this.waiting.delete(start);
        resolve();
      };
      this.waiting.add(start);
      signal?.addEventListener("abort", () => this.waiting.delete(start) && reject(signal.reason as Error));
    });
  }
}
