/** The service that keeps results ready for applications. */
@NullMarked
package dev.tendril.view;

import org.jspecify.annotations.NullMarked;
