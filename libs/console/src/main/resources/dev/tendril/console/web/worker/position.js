import { Problem, url } from "../shared/client.js";
import { pause } from "./pause.js";

/** @import { Nodes } from "./nodes.js" */

const EVERY = 1000;
const TRUST = 6000;

/** A fix that is vaguer than this, in metres, cannot tell under a crane from beside it. */
const VAGUE = 50;

/** @returns {Promise<GeolocationPosition>} */
const locate = () =>
  new Promise((resolve, reject) =>
    navigator.geolocation.getCurrentPosition(resolve, reject, {
      enableHighAccuracy: true,
      maximumAge: 2 * EVERY,
      timeout: TRUST,
    }),
  );

/** Sends this phone's position while some service is on. */
export class Position {
  /** @type {number | undefined} */
  accuracy;
  #sentAt = 0;
  #problem = "";

  /** Why nobody knows where she is; empty if they do. */
  get doubt() {
    const age = Date.now() - this.#sentAt;
    if (age < 0 || age > TRUST) return this.#problem || "Waiting for your position.";
    return (this.accuracy ?? 0) > VAGUE ? "Your position is too vague. Go where the phone sees the sky." : "";
  }

  /** @param {Nodes} nodes @param {() => string | undefined} source where to send it; none while nothing is on */
  async share(nodes, source) {
    let receiver = 0;
    for (;;) {
      const name = source();
      if (name) {
        // An open watch keeps the receiver on between fixes.
        receiver ||= navigator.geolocation.watchPosition(() => undefined, null, { enableHighAccuracy: true });
        this.#problem = await this.#send(nodes, name).then(() => "", explain);
      } else if (receiver) {
        navigator.geolocation.clearWatch(receiver);
        receiver = 0;
      }
      await pause(EVERY);
    }
  }

  /** @param {Nodes} nodes @param {string} source */
  async #send(nodes, source) {
    const { latitude, longitude, accuracy } = (await locate()).coords;
    const foundAt = Date.now();
    // With no time, it is stamped on arrival, so a wrong clock in the phone does no harm.
    const reading = { values: { location: { lat: latitude, lon: longitude }, accuracy } };
    await nodes.ask((node) => node.post(url`/v1/sources/${source}/readings`, reading));
    this.#sentAt = foundAt;
    this.accuracy = accuracy;
  }
}

/** @param {unknown} failure */
function explain(failure) {
  if (failure instanceof Problem) return `Your position could not be sent. ${failure.message}`;
  if (!isSecureContext) return "A browser gives its position only to a page with https.";
  const denied = failure instanceof GeolocationPositionError && failure.code === failure.PERMISSION_DENIED;
  return denied
    ? "Allow this page to use your location, in the browser's settings."
    : "The phone cannot find its position.";
}
