package dev.tendril.model.events;

import org.jspecify.annotations.Nullable;

/**
 * The end of a request: its reception is complete once this many parts have reported.
 *
 * @param failure why the body broke off, if it did
 * @param execution to be queued when every part is stored
 */
public record Closing(int parts, @Nullable String failure, @Nullable Execution execution) {}
