package dev.tendril.readings.decoding;

import dev.tendril.model.Invalid;

/**
 * A fault that shows in one reading but is the whole request's: the other readings share it, and an
 * option settles it. Any other {@link Invalid} from a reading rejects that reading alone.
 */
public final class Refused extends Invalid {
  public Refused(String message) {
    super(message);
  }
}
