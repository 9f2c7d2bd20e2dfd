import { type Clock, type Duration, toMilliseconds } from "../core/time.js";

export interface SettableClock extends Clock {
  set(time: Date | string): void;
  advance(by: Duration): void;
}

/** A clock that moves only when told to. Time-outs, back-off and leases keep to real time. */
export function settableClock(start: Date | string): SettableClock {
  let time = new Date(start).getTime();
  return {
    now: () => new Date(time),
    set(to) {
      time = new Date(to).getTime();
    },
    advance(by) {
      time += toMilliseconds(by);
    },
  };
}
