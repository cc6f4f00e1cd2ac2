/** What filter-service asks of ingest-service, which owns the sources. */
@NullMarked
package dev.tendril.filter.sources;

import org.jspecify.annotations.NullMarked;
