import { Problem, url } from "../shared/client.js";
import { stored } from "../shared/stored.js";
import { blankLedger, enter } from "./ledger.js";
import { pause } from "./pause.js";

/** @import { Inbox, Subscription } from "../shared/shapes.js" */
/** @import { Ledger } from "./ledger.js" */
/** @import { Nodes } from "./nodes.js" */

/** How long an answer vouches for the silence that follows it: one poll, and a slow network. */
const TRUST = 5000;

/** How long a subscription that a node does not know is taken to be on its way there. */
const REPLICATION = 10_000;

/** How long a new subscription is given to tell of the rows that already match. */
const SETTLING = 1500;

/** One service, followed for as long as it is switched on. */
export class Watch {
  /** Why silence means nothing, if the last answer said so. */
  #doubt = "";
  #heardAt = 0;
  #doubtSince = 0;
  #madeAt = 0;
  #following = false;
  #ledger;
  #nodes;
  #changed;

  /** @param {string} service @param {string} owner @param {Nodes} nodes @param {() => void} changed */
  constructor(service, owner, nodes, changed) {
    this.service = service;
    this.#nodes = nodes;
    this.#changed = changed;
    // It is read afresh at each use, so that two tabs keep one ledger.
    this.#ledger = stored(`worker.ledger.${owner}.${service}`, /** @type {Ledger | null} */ (null));
  }

  /** Null while the service is off. */
  get ledger() {
    return this.#ledger.get();
  }

  /** Why she cannot rely on this service now; empty if she can. */
  get doubt() {
    const age = Date.now() - this.#heardAt;
    if (!this.#heardAt || Math.abs(Date.now() - this.#madeAt) < SETTLING) return this.#doubt || "Connecting…";
    return age < 0 || age > TRUST ? "No contact with the hub or any agent." : this.#doubt;
  }

  /**
   * Subscribes anew. Only a new subscription tells of every row that stands now.
   * @param {Subscription} [like] one whose terms to take over
   */
  async switchOn(like) {
    // One that replaces a lost subscription must not fall back to the service's default range.
    const params = like?.params ?? this.ledger?.params;
    const made = await this.#nodes.ask((node) => node.post("/v1/subscriptions", { service: this.service, params }));
    this.#heardAt = 0;
    this.#madeAt = Date.now();
    this.#ledger.set({ ...blankLedger(made.id), params, unheeded: this.ledger?.unheeded ?? [] });
  }

  /** @param {Subscription[]} subscriptions all of hers to this service */
  async switchOff(subscriptions) {
    const ids = new Set([this.ledger?.subscription, ...subscriptions.map(({ id }) => id)]);
    for (const id of ids) if (id) await this.#end(id);
    this.#ledger.clear();
  }

  /** She has seen the warnings. The next poll that offers them acknowledges them. */
  heed() {
    const { ledger } = this;
    if (ledger) this.#ledger.set({ ...ledger, unheeded: [] });
  }

  /** @param {boolean} mayWait whether a connection can be spared for a long poll */
  async follow(mayWait) {
    if (this.#following) return;
    this.#following = true;
    while (this.ledger) {
      const waited = await this.#poll(mayWait && this.#heardAt > 0).catch((failure) =>
        this.#failed(Problem.of(failure)),
      );
      this.#changed();
      if (!waited) await pause(500);
    }
    this.#following = false;
  }

  /** @param {boolean} patient @returns {Promise<boolean>} whether the next poll may follow at once */
  async #poll(patient) {
    const id = this.ledger?.subscription ?? "";
    const path = url`/v1/subscriptions/${id}`;
    const began = Date.now();
    /** @type {Inbox} */
    const inbox = await this.#nodes.ask((node) =>
      node.get(`${path}/notifications?limit=1000&wait=${patient ? 2 : 0}s`),
    );
    const before = this.ledger;
    if (before?.subscription !== id) return true;

    const ledger = enter(before, inbox.items);
    if (inbox.items.length) this.#ledger.set(ledger);
    this.#heardAt = Date.now();
    this.#setDoubt(doubtOf(inbox));
    this.#changed();

    const done = inbox.items
      .map((each) => each.id)
      .filter((each) => !ledger.unheeded.some((warning) => warning.id === each));
    if (done.length) await this.#nodes.ask((node) => node.post(`${path}/acks`, { ids: done }));
    if (inbox.removed > 0) {
      await this.switchOn();
      await this.#end(id);
    } else if (inbox.stalled && Date.now() - this.#doubtSince > TRUST) {
      // Another node may be on the same side of the cut as the sensors.
      this.#doubtSince = Date.now();
      await this.#nodes.moveOn();
    }
    return done.length > 0 || Date.now() - began > 500;
  }

  /** @param {Problem} problem */
  async #failed(problem) {
    if (problem.status === 0 || problem.status >= 500) {
      this.#setDoubt("No contact with the hub or any agent.");
    } else {
      this.#heardAt = Date.now();
      this.#setDoubt(problem.status === 404 ? "Your subscription was not found." : problem.message);
      if (problem.status === 404 && Date.now() - this.#doubtSince > REPLICATION) {
        this.#doubtSince = Date.now();
        await this.switchOn().catch(() => undefined);
      }
    }
    return false;
  }

  /** @param {string} doubt */
  #setDoubt(doubt) {
    if (doubt !== this.#doubt) this.#doubtSince = Date.now();
    this.#doubt = doubt;
  }

  /** @param {string} id */
  async #end(id) {
    await this.#nodes
      .ask((node) => node.delete(url`/v1/subscriptions/${id}`))
      .catch((failure) => {
        if (Problem.of(failure).status !== 404) throw failure;
      });
  }
}

/** @param {Inbox} inbox */
function doubtOf({ state, reason, stalled, unreachable, removed, next }) {
  if (state !== "active") return `Not being watched: ${reason ?? `the subscription is ${state}.`}`;
  if (unreachable?.length) return "Some of the site's sensors are out of reach.";
  if (stalled) return "Readings are not getting through, so warnings may be late.";
  return removed > 0 || next ? "Catching up on missed messages." : "";
}
