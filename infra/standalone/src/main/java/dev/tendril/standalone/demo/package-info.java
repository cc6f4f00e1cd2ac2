/** A simulated building site and car park, driven through the public API. */
@NullMarked
package dev.tendril.standalone.demo;

import org.jspecify.annotations.NullMarked;
