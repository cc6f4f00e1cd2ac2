/** One decoder for each format of upload. */
@NullMarked
package dev.tendril.ingest.formats;

import org.jspecify.annotations.NullMarked;
