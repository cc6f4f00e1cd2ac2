/** Subjects in an immutable tree, which any number of queries read without a lock. */
@NullMarked
package dev.tendril.xpath.tree;

import org.jspecify.annotations.NullMarked;
