package dev.tendril.vision.parking;

import dev.tendril.model.Invalid;
import dev.tendril.model.Region;
import dev.tendril.model.Region.Corner;
import dev.tendril.vision.Picture;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Tells from one frame whether a car stands in a space. One thread uses an instance. */
public final class Occupancy {
  private final Network network;

  Occupancy(float[] weights) {
    network = new Network(weights);
  }

  /** The detector with the model in the jar, which was trained on PKLot: see NOTICE beside it. */
  public static Occupancy shipped() {
    try (InputStream in = Occupancy.class.getResourceAsStream("occupancy.weights")) {
      float[] weights = new float[Network.WEIGHTS];
      ByteBuffer.wrap(Objects.requireNonNull(in).readAllBytes()).asFloatBuffer().get(weights);
      return new Occupancy(weights);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Whether the space is taken.
   *
   * @throws Invalid if its middle is outside the picture
   */
  public boolean occupied(Picture picture, Region space) {
    return logOdds(picture, space) > 0;
  }

  double logOdds(Picture picture, Region space) {
    Quad quad = Quad.of(space).upright();
    Corner middle = quad.at(0.5, 0.5);
    if (middle.x() < 0
        || middle.y() < 0
        || middle.x() > picture.width()
        || middle.y() > picture.height()) {
      throw new Invalid(
          "The region lies outside the picture of %d x %d pixels."
              .formatted(picture.width(), picture.height()));
    }
    // Nothing says which end is the front, so the space is looked at from both.
    return (view(picture, quad) + view(picture, quad.turned().turned())) / 2;
  }

  private double view(Picture picture, Quad quad) {
    return network.logOdds(new Patch(picture, quad).features());
  }
}
