/** The definitions of sources, and changing them without losing order or a backlog. */
@NullMarked
package dev.tendril.ingest.sources;

import org.jspecify.annotations.NullMarked;
