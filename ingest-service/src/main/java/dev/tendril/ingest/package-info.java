/**
 * Accepts readings and owns the definitions of their sources. HTTP uploads come in from clients,
 * tracking apps and agents. Validated readings go out in batches on their source's queues, and the
 * client gets an ID for polling the outcome. Start at {@code UploadService}.
 */
@NullMarked
package dev.tendril.ingest;

import org.jspecify.annotations.NullMarked;
