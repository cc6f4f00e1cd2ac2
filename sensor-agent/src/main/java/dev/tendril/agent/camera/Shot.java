package dev.tendril.agent.camera;

import java.time.Instant;

/** A frame as the camera gave it: a file's bytes, not yet known to be a picture. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Shot(Instant time, byte[] bytes) {}
