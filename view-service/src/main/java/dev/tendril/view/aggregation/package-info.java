/** The arithmetic of a view: how rows that come and go change its groups. It touches no table. */
@NullMarked
package dev.tendril.view.aggregation;

import org.jspecify.annotations.NullMarked;
