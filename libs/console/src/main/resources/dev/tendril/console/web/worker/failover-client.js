// Sends the page's calls to one node (an agent of the site, or the hub), and fails over to the others.
import { Client, Problem } from "../shared/client.js";
import { mayCallAgents } from "./local-network.js";

/** @import { Key } from "../shared/api-types.js" */

/** Longer than a long poll, but short enough to fail over before a worker has walked far. */
const TIMEOUT_MILLIS = 5000;

export class FailoverClient {
  /** @type {Client[]} */
  #clients = [];
  #hub = "";
  /** @type {Client | undefined} */
  #current;
  #site = false;
  #agentReached = false;

  /** @param {Key} me */
  constructor(me) {
    this.learn(me);
  }

  /**
   * Updates the list of nodes. Agents come first: they still receive the site's readings when its uplink
   * is cut, and the hub does not, even if the phone can reach the hub.
   * @param {Key} me
   */
  learn({ key = "", agents = [], hub = "", site }) {
    this.#site = Boolean(site);
    const addresses = [...agents, hub, location.origin].filter(Boolean).map((address) => new URL(address).origin);
    this.#hub = hub && new URL(hub).origin;
    this.#clients = [...new Set(addresses)].map(
      (origin) =>
        this.#clients.find((known) => known.origin === origin) ?? new Client(origin, () => key, TIMEOUT_MILLIS),
    );
    // At first, use the node that served the page, which is known to be reachable.
    this.#current = this.#clients.find((client) => client.origin === (this.#current?.origin ?? location.origin));
  }

  /** The client for the node (the hub, or an agent on the site) that is in use. */
  get client() {
    return this.#current ?? /** @type {Client} */ (this.#clients[0]);
  }

  get atHub() {
    return this.client.origin === this.#hub;
  }

  /** Whether the hub is the only node that accepts the worker's key. */
  get single() {
    return !this.#site;
  }

  /** Whether the hub served this page, and none of the site's agents has answered yet. */
  get agentsUnreached() {
    return this.#hub === location.origin && this.#clients.length > 1 && !this.#agentReached;
  }

  /**
   * Makes a call at the node in use, and then at each of the others until one answers.
   * @template T
   * @param {(client: Client) => Promise<T>} call
   * @returns {Promise<T>}
   */
  async ask(call) {
    const first = this.client;
    try {
      return await call(first);
    } catch (failure) {
      const { status } = Problem.of(failure);
      // An agent may not have heard of a new key yet.
      if (status !== 0 && status !== 401 && status < 500) throw failure;
      if (this.client === first) await this.failOver();
      if (this.client === first) throw failure;
      return call(this.client);
    }
  }

  /** Changes to another node that answers, if there is one. */
  failOver() {
    return this.#changeTo(this.#clients.filter((client) => client !== this.client));
  }

  /** Changes from the hub to an agent, if one is in reach. */
  async preferAgent() {
    if (this.atHub) await this.#changeTo(this.#clients.filter((client) => client.origin !== this.#hub));
  }

  /** Tries all at once, since an unreachable node fails only by timeout. @param {Client[]} candidates */
  async #changeTo(candidates) {
    if (!mayCallAgents()) return;
    const answering = candidates.map((client) => client.get("/v1/me").then(() => client));
    this.#current = await Promise.any(answering).catch(() => this.#current);
    this.#agentReached ||= !this.atHub;
  }
}
