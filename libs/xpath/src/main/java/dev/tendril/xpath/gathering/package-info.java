/** Who holds which part of a hierarchy, and how the parts that a query needs come together. */
@NullMarked
package dev.tendril.xpath.gathering;

import org.jspecify.annotations.NullMarked;
