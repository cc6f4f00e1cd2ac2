package dev.tendril.readings.decoding;

import java.io.IOException;

/** Reads one format. It holds no more than one reading at a time, and judges none of them. */
@FunctionalInterface
public interface Decoder {
  /**
   * Hands each reading of the body to the intake, in order.
   *
   * @throws dev.tendril.model.Invalid for a fault of the whole body
   */
  void decode(Body body, Intake intake) throws IOException;
}
