// Types of the API's responses, limited to the fields that the pages read.

/** @typedef {Record<string, unknown>} Values */
/** @typedef {{lat: number, lon: number}} Point */
/** @template T @typedef {{items: T[], next: string | null}} Page */

/**
 * @typedef {object} Key
 * @property {string} id
 * @property {string} [key] the secret, present only when the key is made
 * @property {string} name
 * @property {"admin" | "partner" | "device" | "issuer" | "agent" | "monitor"} role
 * @property {string} [subject]
 * @property {string} [site]
 * @property {string[]} sources
 * @property {string[]} types
 * @property {string[]} services
 * @property {string[]} [frames]
 * @property {string} [created]
 * @property {string[]} [agents] the addresses of its site's agents
 * @property {string} [hub] the hub's address, when an agent answers
 */

/** @typedef {Record<string, string>} Kinds */
/** @typedef {{name: string, extends?: string, fresh?: number, properties: Kinds, inherited: Kinds, seen: Kinds}} Type */
/** @typedef {{type: string, id: string, time: string, stale: boolean, outOfService?: boolean, values: Values}} Subject */
/** @typedef {{id: string, time: string, source: string, values: Values}} Reading */
/** @typedef {{name: string, type: string, zone?: string, shards: number, retention?: number, archive?: string, algorithm: number}} Source */
/** @typedef {{line: number, message: string}} Rejection */

/**
 * @typedef {object} Reception
 * @property {"pending" | "done" | "failed"} state
 * @property {number} received
 * @property {number} stored
 * @property {number} duplicates
 * @property {number} dropped
 * @property {number} rejected
 * @property {Rejection[]} errors
 * @property {string[]} [warnings]
 * @property {string} [reason]
 */

/** @typedef {{columns: string[], rows: Values[]}} Result */
/** @typedef {{type: string, default?: unknown, min?: unknown, max?: unknown, description?: string}} Param */
/** @typedef {{name: string, version: number, created: string, description?: string, params: Record<string, Param>, query?: string}} Service */

/**
 * @typedef {object} Subscription
 * @property {string} id
 * @property {"pending" | "active" | "suspended" | "ended"} state
 * @property {string} [reason]
 * @property {string} subscriber
 * @property {string} created
 * @property {string} [query]
 * @property {string} [service]
 * @property {Values} params
 * @property {boolean} locked
 * @property {boolean} once
 * @property {{url: string}} [webhook]
 * @property {number} backlog
 * @property {number} removed
 * @property {boolean} stalled
 */

/**
 * @typedef {object} Notification
 * @property {string} id
 * @property {string} subscription
 * @property {"enter" | "update" | "unknown" | "exit" | "suspended" | "resumed"} kind
 * @property {string} [reason]
 * @property {string} [message]
 * @property {string} time
 * @property {string[]} subjects
 * @property {Values | null} [row]
 * @property {boolean} [late]
 */

/** @typedef {{subjects: string[], row?: Values | null}} StandingRow */
/** @typedef {{state: "warning" | "unknown" | "clear", rows: StandingRow[], reasons: {code: string, message: string}[]}} Verdict */

/**
 * @typedef {object} Inbox
 * @property {Notification[]} items
 * @property {string | null} next
 * @property {Subscription["state"]} state
 * @property {string} [reason]
 * @property {number} removed
 * @property {boolean} stalled
 * @property {Verdict} verdict
 */

/** @typedef {{subscription: string, subscriber: string, service?: string, self?: string, verdict: Verdict}} SubscriberVerdict */
/** @typedef {{name: string, type: string, levels: string[], suspended?: string}} Hierarchy */
/** @typedef {{path: string, id: string, values: Values, type?: string, time?: string, stale?: boolean}} TreeNode */

/**
 * @typedef {object} TreeAnswer
 * @property {TreeNode[]} [nodes]
 * @property {unknown} [value]
 * @property {{name: string, instance: string, subqueries: number, cacheHits: number}} route
 * @property {boolean} complete
 * @property {string[]} missing
 */

/** @typedef {{service: string, id: string, url: string, pid: number, ready: boolean, leaving: boolean}} Instance */
/** @typedef {{url: string, attribution: string}} TileServer */

export {};
