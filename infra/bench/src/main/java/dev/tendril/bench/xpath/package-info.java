/** The benchmark {@code xpath}: free spaces in two neighbourhoods, against Saxon-HE. */
@NullMarked
package dev.tendril.bench.xpath;

import org.jspecify.annotations.NullMarked;
