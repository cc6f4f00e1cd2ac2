/** What is replicated, and the rules by which any two copies of it become one. */
@NullMarked
package dev.tendril.dens.state;

import org.jspecify.annotations.NullMarked;
