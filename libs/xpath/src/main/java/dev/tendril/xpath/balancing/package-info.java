/** Decides which instance should own each subtree, from how large and how busy the subtrees are. */
@NullMarked
package dev.tendril.xpath.balancing;

import org.jspecify.annotations.NullMarked;
