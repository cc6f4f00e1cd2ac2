import { Problem, search, url } from "../shared/client.js";
import { stored } from "../shared/stored.js";
import { WarningAcknowledgements } from "./acknowledgements.js";
import { pause } from "./pause.js";

/** @import { Inbox, Subscription, Values, Verdict } from "../shared/api-types.js" */
/** @import { FailoverClient } from "./failover-client.js" */
/** @typedef {{id: string, locked: boolean, params: Values, webhook: boolean, ended?: boolean}} Followed */

/** How long a verdict (such as clear or warning) stays valid: one poll, plus time for a slow network. */
const VERDICT_VALID_MILLIS = 5000;

/** How long a 404 is tolerated, since a new subscription may not have reached this node (hub or agent) yet. */
const REPLICATION_MILLIS = 10_000;

const NO_CONTACT = "No contact with the hub or any agent.";

/** Polls the verdict of the worker's one subscription to a service. */
export class VerdictPoller {
  /** @type {Verdict | undefined} */
  #verdict;
  #heardAt = 0;
  /** Why the last poll gave no verdict. */
  #failure = "";
  /** Since when this node has been stalled, or has not known the subscription. */
  #failingSince = 0;
  /** The node that last answered a poll. @type {unknown} */
  #knownAt;
  /** Ids of ended subscriptions, which a list request in flight may still return. @type {Set<string>} */
  #endedIds = new Set();
  #following = false;
  #followed;
  #acknowledgements;
  #nodes;
  #changed;

  /** @param {string} service @param {string} owner @param {FailoverClient} nodes @param {() => void} changed */
  constructor(service, owner, nodes, changed) {
    this.service = service;
    this.#nodes = nodes;
    this.#changed = changed;
    // Both are read from local storage at each use, so that two tabs agree.
    this.#followed = stored(`worker.subscription.${owner}.${service}`, /** @type {Followed | null} */ (null));
    this.#acknowledgements = new WarningAcknowledgements(`worker.acknowledgements.${owner}.${service}`);
  }

  /** Undefined while the service is off. */
  get subscription() {
    const followed = this.#followed.get();
    return followed && !followed.ended ? followed : undefined;
  }

  /** Whether somebody else has ended the subscription, and the worker has not acknowledged that. */
  get ended() {
    return Boolean(this.#followed.get()?.ended);
  }

  /** The last verdict. Once it has expired, a warning stays and anything else becomes unknown. @returns {Verdict} */
  get verdict() {
    const age = Date.now() - this.#heardAt;
    if (this.#verdict && !this.#failure && age >= 0 && age <= VERDICT_VALID_MILLIS) return this.#verdict;
    const rows = this.#verdict?.rows ?? [];
    const message = this.#failure || (this.#heardAt ? NO_CONTACT : "Connecting…");
    return { state: rows.length ? "warning" : "unknown", rows, reasons: [{ code: "no-contact", message }] };
  }

  get inContact() {
    return !this.verdict.reasons.some(({ message }) => message === NO_CONTACT);
  }

  get sounding() {
    return this.#acknowledgements.sounds(this.verdict.rows);
  }

  get unseen() {
    return this.#acknowledgements.unseen;
  }

  /** Chooses the subscription to follow: the latest locked (mandatory) one, else the current one. @param {Subscription[]} all */
  adopt(all) {
    const usable = all
      .filter(({ id, service, state }) => service === this.service && state !== "ended" && !this.#endedIds.has(id))
      .filter(({ locked, once }) => locked || !once)
      .toSorted((a, b) => Date.parse(b.created) - Date.parse(a.created));
    const best = usable.find(({ locked }) => locked) ?? (this.subscription ? undefined : usable[0]);
    if (best) this.#switchTo(best);
  }

  /** Subscribes, unless the worker has a subscription already. */
  async switchOn() {
    this.adopt(await this.#list());
    if (this.subscription) return;
    this.#switchTo(await this.#nodes.ask((node) => node.post("/v1/subscriptions", { service: this.service })));
  }

  /** Ends all the worker's subscriptions to this service, or the page would adopt a remaining one. */
  async switchOff() {
    const listed = (await this.#list()).filter(({ service }) => service === this.service);
    for (const id of new Set([this.subscription, ...listed].flatMap((each) => each?.id ?? []))) {
      this.#endedIds.add(id);
      await this.#nodes
        .ask((node) => node.delete(url`/v1/subscriptions/${id}`))
        .catch((failure) => {
          if (Problem.of(failure).status === 404) return;
          this.#endedIds.delete(id);
          throw failure;
        });
    }
    this.#followed.clear();
  }

  /** Records that the worker has seen the warnings, or the end of the subscription. */
  acknowledge() {
    this.#acknowledgements.acknowledge(this.verdict.rows);
    if (this.ended) this.#followed.clear();
    // A failure is retried at the next poll.
    this.#sendAcknowledgements().catch(() => undefined);
  }

  /** @param {boolean} mayWait whether a connection can be spared for a long poll */
  async follow(mayWait) {
    if (this.#following) return;
    this.#following = true;
    for (let followed = this.subscription; followed; followed = this.subscription) {
      const { id } = followed;
      const atOnce = await this.#poll(followed, mayWait).catch((failure) => this.#failed(id, Problem.of(failure)));
      this.#changed();
      if (!atOnce) await pause(500);
    }
    this.#following = false;
  }

  /** @param {Subscription} subscription */
  #switchTo({ id, locked, params, webhook }) {
    if (id === this.subscription?.id) return;
    this.#followed.set({ id, locked, params, webhook: Boolean(webhook) });
    // Keep an active warning until the new subscription gives its first verdict.
    if (!this.#verdict?.rows.length) this.#verdict = undefined;
    this.#heardAt = 0;
    this.#failure = "";
    this.#failingSince = 0;
    this.#knownAt = undefined;
  }

  /** @param {Followed} followed @param {boolean} mayWait @returns {Promise<boolean>} whether the next may follow at once */
  async #poll({ id, webhook }, mayWait) {
    const path = url`/v1/subscriptions/${id}`;
    const shown = this.verdict === this.#verdict ? this.verdict.state : undefined;
    const query = search({ limit: 1000, wait: mayWait && shown ? "2s" : "0s", verdict: shown });
    const began = Date.now();
    /** @type {Inbox} */
    const inbox = await this.#nodes.ask((node) => node.get(`${path}/notifications${query}`));
    if (this.subscription?.id !== id) return true;
    if (inbox.state === "ended") return this.#end(id, true);

    this.#verdict = inbox.verdict;
    this.#heardAt = Date.now();
    this.#failure = "";
    this.#knownAt = this.#nodes.client;
    this.#acknowledgements.received(inbox.items, inbox.verdict.rows);
    this.#changed();

    // Send no receipts if there is a webhook: they would empty the inbox before it is called.
    const ids = webhook ? [] : inbox.items.map((each) => each.id);
    if (ids.length) await this.#nodes.ask((node) => node.post(`${path}/acks`, { ids, receipt: true }));
    await this.#sendAcknowledgements();
    if (!inbox.stalled) {
      this.#failingSince = 0;
    } else if (this.#failingFor() > VERDICT_VALID_MILLIS) {
      // After a network split, another node may still receive the sensors' readings.
      this.#failingSince = 0;
      await this.#nodes.failOver();
    }
    return ids.length > 0 || inbox.verdict.state !== shown || Date.now() - began > 500;
  }

  async #sendAcknowledgements() {
    for (const [id, warnings] of Map.groupBy(this.#acknowledgements.unsent, (each) => each.subscription)) {
      const ids = warnings.map((each) => each.id);
      await this.#nodes
        .ask((node) => node.post(url`/v1/subscriptions/${id}/acks`, { ids }))
        .catch((failure) => {
          if (Problem.of(failure).status !== 404) throw failure;
        });
      this.#acknowledgements.sent(ids);
    }
  }

  /** @param {string} id @param {Problem} problem */
  async #failed(id, problem) {
    if (this.subscription?.id !== id || this.#endedIds.has(id)) return false;
    if (problem.status !== 404) {
      this.#failure = problem.refused ? problem.message : NO_CONTACT;
      return false;
    }
    this.#failure = "Your subscription was not found.";
    const certain = this.#knownAt === this.#nodes.client || this.#nodes.single;
    return (certain || this.#failingFor() > REPLICATION_MILLIS) && this.#end(id, certain);
  }

  /**
   * Marks the subscription as ended, and adopts a locked one that has replaced it. It never subscribes
   * again by itself, since that would undo a site lead's decision to end it.
   * @param {string} id
   * @param {boolean} certain false if it may only have failed to reach this node
   */
  async #end(id, certain) {
    this.#failure = "Your subscription has ended.";
    this.#changed();
    const others = await this.#list().catch(() => []);
    const followed = this.subscription;
    if (followed?.id !== id) return true;
    if (certain) this.#endedIds.add(id);
    this.#followed.set({ ...followed, ended: true });
    this.adopt(others);
    if (!this.subscription) this.#verdict = undefined;
    return true;
  }

  #failingFor() {
    this.#failingSince ||= Date.now();
    return Date.now() - this.#failingSince;
  }

  /** @returns {Promise<Subscription[]>} */
  #list() {
    return this.#nodes.ask((node) => node.list("/v1/subscriptions"));
  }
}
