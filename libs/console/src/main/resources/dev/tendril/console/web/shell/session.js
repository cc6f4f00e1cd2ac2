// Who is signed in to the console, and the client that acts for them.
import { Client } from "../shared/client.js";
import { stored } from "../shared/stored.js";

/** @import { Key } from "../shared/shapes.js" */

/** `linked` is set for a key that a sign-in link made, and that only this browser knows. */
export const session = stored("session", /** @type {Key & {linked?: boolean} | null} */ (null));

export const hub = new Client("", () => session.get()?.key ?? "");

export const isAdmin = () => session.get()?.role === "admin";
