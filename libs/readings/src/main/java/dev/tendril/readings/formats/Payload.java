package dev.tendril.readings.formats;

import dev.tendril.readings.decoding.Intake;
import dev.tendril.readings.decoding.Meter;
import dev.tendril.readings.decoding.Options;

/** A request that brings readings. */
public interface Payload {
  Options options();

  /** Whether the sender may keep it open, and send readings as they happen. */
  boolean openEnded();

  void decode(Intake intake, Meter meter);
}
