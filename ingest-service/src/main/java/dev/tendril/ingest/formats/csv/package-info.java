/** CSV as people save it. */
@NullMarked
package dev.tendril.ingest.formats.csv;

import org.jspecify.annotations.NullMarked;
