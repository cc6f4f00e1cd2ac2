package dev.tendril.model.events;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemsDeserializer;
import dev.tendril.model.ItemsSerializer;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.columns.ReadingColumns;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.dataformat.smile.SmileMapper;
import tools.jackson.dataformat.smile.SmileWriteFeature;

/**
 * Encodes broker messages and the change log in Smile (binary JSON), which is cheap to parse. A
 * batch of readings is one binary value. A single reading is an array, without field names, so its
 * new fields must go at the end.
 */
public final class SmileMessageCodec {
  private interface Writer<T> {
    void write(T value, JsonGenerator out, SerializationContext context);
  }

  private static final ItemsSerializer ITEMS_OUT = new ItemsSerializer();
  private static final ItemsDeserializer ITEMS_IN = new ItemsDeserializer();

  /** Allows unknown and absent fields, so that formats can evolve. */
  public static final ObjectMapper SMILE =
      SmileMapper.builder()
          // Shares repeated strings, since relayed readings repeat the same subscription ids.
          .enable(SmileWriteFeature.CHECK_SHARED_STRING_VALUES)
          .disable(SmileWriteFeature.ENCODE_BINARY_AS_7BIT)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .addModule(module())
          .build();

  private SmileMessageCodec() {}

  private static JacksonModule module() {
    SimpleModule module = new SimpleModule();
    Writer<Instant> micros = (time, out, context) -> out.writeNumber(EpochMicros.of(time));
    add(module, Instant.class, micros, (in, context) -> EpochMicros.toInstant(in.getLongValue()));
    add(module, Reading.class, SmileMessageCodec::writeReading, SmileMessageCodec::readReading);
    Writer<ReadingColumns> binary = (batch, out, context) -> out.writeBinary(batch.encoded());
    add(module, ReadingColumns.class, binary, SmileMessageCodec::readColumns);
    add(module, ChangeSet.class, SmileMessageCodec::writeSet, SmileMessageCodec::readSet);
    return module;
  }

  private static void writeReading(
      Reading reading, JsonGenerator out, SerializationContext context) {
    out.writeStartArray()
        .writeString(reading.subject())
        .writeNumber(EpochMicros.of(reading.time()))
        .writeNumber(reading.identity());
    ITEMS_OUT.serialize(reading.values(), out, context);
    writeLast(reading.marks(), out, context);
  }

  private static Reading readReading(JsonParser in, DeserializationContext context) {
    return new Reading(
        next(in).getString(),
        time(in),
        next(in).getLongValue(),
        ITEMS_IN.deserialize(next(in), context),
        last(RelayMetadata.class, in, context));
  }

  /** Messages and dead letters of version 0.1.0 have an array of single readings. */
  private static ReadingColumns readColumns(JsonParser in, DeserializationContext context) {
    return in.isExpectedStartArrayToken()
        ? ReadingColumns.of(List.of(context.readValue(in, Reading[].class)))
        : ReadingColumns.decode(in.getBinaryValue());
  }

  /** Writes an added reading as an array, and any other change as an object keyed by its kind. */
  private static void writeSet(ChangeSet set, JsonGenerator out, SerializationContext context) {
    out.writeStartArray().writeNumber(set.number()).writeNumber(EpochMicros.of(set.committed()));
    for (LifelogChange change : set.entries()) {
      if (change instanceof LifelogChange.Added added) {
        out.writeStartArray()
            .writeString(added.subject().type())
            .writeString(added.subject().id())
            .writeString(added.source())
            .writeNumber(EpochMicros.of(added.time()))
            .writeNumber(EpochMicros.of(added.received()));
        ITEMS_OUT.serialize(added.values(), out, context);
        writeLast(added.custody(), out, context);
      } else {
        context.writeValue(out, change);
      }
    }
    out.writeEndArray();
  }

  private static ChangeSet readSet(JsonParser in, DeserializationContext context) {
    ChangeSet set = new ChangeSet(next(in).getLongValue(), time(in), new ArrayList<>());
    List<LifelogChange> changes = set.entries();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      changes.add(
          in.isExpectedStartArrayToken()
              ? new LifelogChange.Added(
                  new SubjectId(next(in).getString(), next(in).getString()),
                  next(in).getString(),
                  time(in),
                  time(in),
                  ITEMS_IN.deserialize(next(in), context),
                  last(SubjectRelayState.class, in, context))
              : context.readValue(in, LifelogChange.class));
    }
    return set;
  }

  private static void writeLast(
      @Nullable Object field, JsonGenerator out, SerializationContext context) {
    if (field != null) {
      context.writeValue(out, field);
    }
    out.writeEndArray();
  }

  /** Reads an optional last field, and skips any unknown fields up to the end of the array. */
  private static <T> @Nullable T last(
      Class<T> type, JsonParser in, DeserializationContext context) {
    if (in.nextToken() == JsonToken.END_ARRAY) {
      return null;
    }
    T field = context.readValue(in, type);
    while (in.nextToken() != JsonToken.END_ARRAY) {
      in.skipChildren();
    }
    return field;
  }

  private static Instant time(JsonParser in) {
    return EpochMicros.toInstant(next(in).getLongValue());
  }

  private static JsonParser next(JsonParser in) {
    in.nextToken();
    return in;
  }

  private static <T> void add(
      SimpleModule module,
      Class<T> type,
      Writer<T> writer,
      BiFunction<JsonParser, DeserializationContext, T> reader) {
    module.addSerializer(
        type,
        new ValueSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator out, SerializationContext context) {
            writer.write(value, out, context);
          }
        });
    module.addDeserializer(
        type,
        new ValueDeserializer<T>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) {
            return reader.apply(in, context);
          }
        });
  }
}
