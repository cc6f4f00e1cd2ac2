package dev.tendril.model;

import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.smile.SmileMapper;
import tools.jackson.dataformat.smile.SmileWriteFeature;

/** The two encodings of stored data. Both allow unknown and absent fields, so a format can grow. */
public final class Json {
  /** For {@code jsonb} columns and calls between services. */
  public static final ObjectMapper TEXT =
      JsonMapper.builder()
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  /** Smile, for broker messages and the change log: it spares parsing numbers and times. */
  public static final ObjectMapper BINARY =
      SmileMapper.builder()
          // Relayed readings repeat the ids of subscriptions.
          .enable(SmileWriteFeature.CHECK_SHARED_STRING_VALUES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .addModule(CompactForms.module())
          .build();

  private Json() {}
}
