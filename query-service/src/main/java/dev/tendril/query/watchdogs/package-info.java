/** Runs standing queries, keeps their state through any crash, and sends on what they find. */
@NullMarked
package dev.tendril.query.watchdogs;

import org.jspecify.annotations.NullMarked;
