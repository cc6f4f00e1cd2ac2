/** Tells whether a car stands in a parking space, and trains the model that does so. */
@NullMarked
package dev.tendril.vision.parking;

import org.jspecify.annotations.NullMarked;
