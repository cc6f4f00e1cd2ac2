package dev.tendril.lifelog.sources;

import dev.tendril.model.Source;

/** A source, with the number that its readings carry in place of its name. */
public record KnownSource(int key, Source definition) {}
