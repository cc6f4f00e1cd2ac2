package dev.tendril.model.columns;

import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.dataformat.smile.SmileMapper;
import tools.jackson.dataformat.smile.SmileWriteFeature;

/** Smile (binary JSON), for what has no fixed form in a batch: JSON values and relay metadata. */
final class EmbeddedSmile {
  static final ObjectMapper MAPPER =
      SmileMapper.builder()
          .enable(SmileWriteFeature.CHECK_SHARED_STRING_VALUES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  private EmbeddedSmile() {}
}
