/** XPath 1.0 over a tree: Jaxen, with paths that know the tree's order and its index of ids. */
@NullMarked
package dev.tendril.xpath.language;

import org.jspecify.annotations.NullMarked;
