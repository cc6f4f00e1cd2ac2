/** Takes in what agents have accepted on the hub's behalf, and checks it again. */
@NullMarked
package dev.tendril.ingest.relay;

import org.jspecify.annotations.NullMarked;
