// Who is signed in to the console, and the client that acts for them.
import { Client } from "../shared/client.js";
import { stored, storedNames } from "../shared/stored.js";

/** @import { Key } from "../shared/api-types.js" */

/** `linked` is set for a key that a sign-in link made, and that only this browser knows. */
export const session = stored("session", /** @type {Key & {linked?: boolean} | null} */ (null));

export const hub = new Client("", () => session.get()?.key ?? "");

/** A client for health and alert states, whose short timeout soon shows a frozen hub as out of contact. */
export const shortTimeoutHub = new Client("", hub.key, 8000);

export const isAdmin = () => session.get()?.role === "admin";

/** Clears the key, drafts and preferences from local storage. The worker's page keeps its own session. */
export function forgetSession() {
  for (const name of storedNames()) if (!name.startsWith("worker.")) stored(name, null).clear();
}
