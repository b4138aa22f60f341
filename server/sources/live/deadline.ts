const STEPS = 10;

/**
 * A timeout that is counted in steps, so that a stretch in which this process was too busy to listen counts as one
 * step at most. A plain timer would blame the server for it.
 */
export class Deadline {
  private steps = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(
    readonly milliseconds: number,
    onPassed: () => void,
  ) {
    this.timer = setInterval(() => {
      if (++this.steps < STEPS) return;
      this.cancel();
      onPassed();
    }, milliseconds / STEPS);
  }

  restart(): void {
    this.steps = 0;
    this.timer.refresh();
  }

  cancel(): void {
    clearInterval(this.timer);
  }
}
