/** Forgetting a purged subject in every table of this service. */
@NullMarked
package dev.tendril.view.purges;

import org.jspecify.annotations.NullMarked;
