import { Problem } from "../shared/client.js";
import { stored } from "../shared/stored.js";
import { Nodes } from "./nodes.js";
import { pause } from "./pause.js";
import { Position } from "./position.js";
import { Watch } from "./watch.js";

/** @import { Key, Service, Subscription } from "../shared/shapes.js" */

/** Kept with her services and her site's addresses, so that the page can start with no hub. */
export const session = stored("worker.session", /** @type {Key & {offered?: Service[]} | null} */ (null));

const REFRESH = 10_000;

/** Of a browser's six connections to a host, two stay free for positions and acknowledgements. */
const MOST_LONG_POLLS = 4;

/** Everything that goes on while the page is open. */
export class Shift {
  /** @type {Map<string, Watch>} */
  #watches = new Map();
  /** @type {Subscription[]} */
  #subscriptions = [];
  #listed = false;
  #changed;
  position = new Position();
  /** Why her services could not be listed. @type {Problem | undefined} */
  problem;

  /** @param {Key & {offered?: Service[]}} me @param {() => void} changed */
  constructor(me, changed) {
    this.me = me;
    this.nodes = new Nodes(me);
    this.#changed = changed;
  }

  get on() {
    return (this.me.offered ?? []).map(({ name }) => this.watchOf(name)).filter((watch) => watch.ledger);
  }

  /** A key that may write nothing is of somebody whose position comes from a tracker. */
  get source() {
    return this.me.subject ? this.me.sources[0] : undefined;
  }

  /** @param {string} service */
  watchOf(service) {
    const watch =
      this.#watches.get(service) ?? new Watch(service, this.me.subject ?? this.me.id, this.nodes, this.#changed);
    this.#watches.set(service, watch);
    return watch;
  }

  /** @param {string} service */
  isLocked(service) {
    return this.#of(service).some(({ locked }) => locked);
  }

  async run() {
    this.position.share(this.nodes, () => (this.on.length ? this.source : undefined));
    for (;;) {
      this.#follow();
      this.problem = await this.#refresh().then(() => undefined, Problem.of);
      this.#follow();
      await pause(this.problem ? 2000 : REFRESH);
    }
  }

  /** @param {string} service @param {boolean} on */
  async switch(service, on) {
    const watch = this.watchOf(service);
    const subscriptions = this.#of(service);
    this.#subscriptions = this.#subscriptions.filter((each) => on || each.service !== service);
    await (on ? watch.switchOn() : watch.switchOff(subscriptions));
    this.#follow();
  }

  #follow() {
    for (const watch of this.on) watch.follow((this.me.offered?.length ?? 0) <= MOST_LONG_POLLS);
    this.#changed();
  }

  async #refresh() {
    /** @type {Key} */
    const me = await this.nodes.ask((node) => node.get("/v1/me"));
    const offered = await this.nodes.ask((node) => node.list("/v1/services"));
    // Only an agent names the hub. The address by which this page has reached it is the better one.
    const hub = me.hub ? (this.me.hub ?? me.hub) : this.nodes.client.origin;
    this.me = { ...me, key: this.me.key, hub, offered };
    if (session.get()?.key === this.me.key) session.set(this.me);
    this.nodes.learn(this.me);
    this.#changed();
    await this.nodes.comeHome();

    const first = !this.#listed;
    this.#subscriptions = await this.nodes.ask((node) => node.list("/v1/subscriptions"));
    this.#listed = true;
    // What she had on at another phone, or an admin has locked on, is on here too.
    for (const { name } of offered) {
      const like = this.#of(name).find(({ locked, state }) => state !== "ended" && (locked || first));
      if (like && !this.watchOf(name).ledger) await this.watchOf(name).switchOn(like);
    }
  }

  /** @param {string} service */
  #of(service) {
    return this.#subscriptions.filter((each) => each.service === service);
  }
}
