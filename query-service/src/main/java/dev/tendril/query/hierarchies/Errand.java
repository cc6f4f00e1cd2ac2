package dev.tendril.query.hierarchies;

import dev.tendril.model.Caller;

/** A query, ready to be passed to the instance that will answer it. */
record Errand(String hierarchy, XPathQuery query, boolean xml, Caller caller) {
  /** The body of the response. */
  record Reply(String body) {}
}
