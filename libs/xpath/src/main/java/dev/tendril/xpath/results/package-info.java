/** What a query selected, as JSON and as XML. */
@NullMarked
package dev.tendril.xpath.results;

import org.jspecify.annotations.NullMarked;
