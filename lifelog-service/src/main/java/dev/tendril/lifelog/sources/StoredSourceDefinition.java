package dev.tendril.lifelog.sources;

import dev.tendril.model.ReadingSource;

/** A source's definition, with the integer key that the lifelog's tables store for it. */
public record StoredSourceDefinition(int key, ReadingSource definition) {}
