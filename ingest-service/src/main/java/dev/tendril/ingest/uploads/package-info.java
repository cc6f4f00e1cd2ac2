/** Takes a request's readings to their queues, and answers for them. */
@NullMarked
package dev.tendril.ingest.uploads;

import org.jspecify.annotations.NullMarked;
