/** Decodes uploads into readings, queues them and issues reception IDs. */
@NullMarked
package dev.tendril.ingest;

import org.jspecify.annotations.NullMarked;
