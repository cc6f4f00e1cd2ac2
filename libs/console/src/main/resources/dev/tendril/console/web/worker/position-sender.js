import { Problem, url } from "../shared/client.js";
import { pause } from "./pause.js";

/** @import { FailoverClient } from "./failover-client.js" */

const EVERY = 1000;

/** A browser repeats no position while the phone is at rest, so after this long the watch is restarted. */
const ASK_AGAIN = 2000;

/** How long the GPS may take to find a position, and how long a sent position counts as current. */
const TIMEOUT_MILLIS = 10_000;

/** Sends this phone's position while the worker has any alert service switched on. */
export class PositionSender {
  /** @type {number | undefined} */
  accuracy;
  #sentAt = 0;
  #problem = "";
  #receiver = 0;
  /** When the GPS last gave a position or an error; 0 while it is searching. */
  #answeredAt = 0;
  /** A fix is sent only once: repeating a wrong one would seem to confirm it. @type {GeolocationCoordinates | undefined} */
  #unsent;

  /** Why the position is not reaching the server; empty if it is. */
  get fault() {
    const age = Date.now() - this.#sentAt;
    return this.#problem || (age < 0 || age > TIMEOUT_MILLIS ? "Waiting for your position." : "");
  }

  /** @param {FailoverClient} nodes @param {() => string | undefined} source where to send it; none while nothing is on */
  async share(nodes, source) {
    for (;;) {
      const name = source();
      if (name) {
        await this.#send(nodes, name).catch((failure) => this.#explain(failure));
        if (!this.#receiver || (this.#answeredAt && Date.now() - this.#answeredAt > ASK_AGAIN)) this.#ask();
      } else {
        this.#stop();
      }
      await pause(EVERY);
    }
  }

  #ask() {
    this.#stop();
    this.#receiver = navigator.geolocation.watchPosition(
      ({ coords }) => {
        this.#answeredAt = Date.now();
        this.#unsent = coords;
      },
      (failure) => {
        this.#answeredAt = Date.now();
        // Ignore an isolated error while recent fixes are getting through.
        if (failure.code === failure.PERMISSION_DENIED || this.fault) this.#explain(failure);
      },
      { enableHighAccuracy: true, maximumAge: 0, timeout: TIMEOUT_MILLIS },
    );
  }

  #stop() {
    if (this.#receiver) navigator.geolocation.clearWatch(this.#receiver);
    this.#receiver = 0;
    this.#answeredAt = 0;
  }

  /** @param {FailoverClient} nodes @param {string} source */
  async #send(nodes, source) {
    const fix = this.#unsent;
    const foundAt = this.#answeredAt;
    this.#unsent = undefined;
    // The server timestamps a fix on arrival, as the phone's clock may be wrong. So an old fix is dropped.
    if (!fix || Date.now() - foundAt > ASK_AGAIN) return;
    const reading = { values: { location: { lat: fix.latitude, lon: fix.longitude }, accuracy: fix.accuracy } };
    await nodes.ask((node) => node.post(url`/v1/sources/${source}/readings`, reading));
    this.#sentAt = foundAt;
    this.#problem = "";
    this.accuracy = fix.accuracy;
  }

  /** @param {unknown} failure */
  #explain(failure) {
    if (failure instanceof Problem) this.#problem = `Your position could not be sent. ${failure.message}`;
    else if (!isSecureContext) this.#problem = "A browser gives its position only to a page with https.";
    else if (failure instanceof GeolocationPositionError && failure.code === failure.PERMISSION_DENIED)
      this.#problem = "Allow this page to use your location, in the browser's settings.";
    else this.#problem = "The phone cannot find its position.";
  }
}
