package dev.tendril.vision.parking;

import dev.tendril.model.Region;
import dev.tendril.vision.Picture;

/**
 * A labelled parking space in one frame.
 *
 * @param lotEmpty whether no space of that frame is taken
 */
record Space(
    String camera,
    String day,
    Picture picture,
    Region region,
    boolean occupied,
    boolean lotEmpty) {}
