/** Who changed keys and definitions, and who erased or purged a subject. */
@NullMarked
package dev.tendril.gateway.audit;

import org.jspecify.annotations.NullMarked;
