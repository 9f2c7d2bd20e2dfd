import { messageOf } from "../../core/errors.js";
import { Secrets } from "../../core/secrets.js";
import type { Place } from "../directory.js";

const PATIENCE_MS = 20_000;

export interface SourceCheck {
  name: string;
  type?: string;
  ok: boolean;
  /** What is wrong, or how much could be checked. */
  message: string;
}

/** Checks every source, and only reads. Throws only if index/sources.yaml as a whole is broken. */
export async function checkSources(place: Place): Promise<SourceCheck[]> {
  const directory = new (await import("./open.js")).SourceDirectory(place);
  const secrets = new Secrets().addEnvironment(process.env).addServices(place.services ?? {});
  const check = async (name: string): Promise<SourceCheck> => {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    let type: string | undefined;
    try {
      const { source, ...opened } = directory.open(name);
      type = opened.type;
      await source.check?.(signal);
      const message = source.check ? "Its tasks can be read." : "It has no `check`, so it was not tried.";
      return { name, type, ok: true, message };
    } catch (error) {
      const slow = `It is throttled or down: no answer came within ${PATIENCE_MS / 1000} s.`;
      return { name, type, ok: false, message: signal.aborted ? slow : secrets.hideInMessage(messageOf(error)) };
    }
  };
  return Promise.all(directory.names().map(check));
}
