/** A simulated building site, driven through the public API. */
@NullMarked
package dev.tendril.cli.demo;

import org.jspecify.annotations.NullMarked;
