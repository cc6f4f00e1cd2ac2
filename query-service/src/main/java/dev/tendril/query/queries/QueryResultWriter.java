package dev.tendril.query.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.sql.ResultSizeLimit;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.platform.memory.MemoryBudget;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.io.SerializedString;

/** Writes a query result as JSON, row by row. An oversized result is refused, never truncated. */
final class QueryResultWriter {
  private static final int MOST_ROWS = 100_000;

  /** Heap for each byte of a result: the buffer as it doubles, the string, and the response. */
  private static final long COPIES = 4;

  private static final int RESERVED_STEP = 64 << 10;

  private final List<SerializedString> columns;
  private final MemoryBudget.Reservation memory;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final JsonGenerator out = JsonMappers.TEXT.createGenerator(bytes);
  private int rows;
  private int reserved;

  /** The shape of {@link #json}, for OpenAPI. */
  @Schema(name = "QueryResult")
  record ResultSchema(
      @Schema(example = "[\"id\", \"SOG\"]") List<String> columns,
      @Schema(example = "[{\"id\": \"367000140\", \"SOG\": 12.4}]")
          List<Map<String, Object>> rows) {}

  QueryResultWriter(List<String> columns, MemoryBudget.Reservation memory) {
    this.memory = memory;
    this.columns = columns.stream().map(SerializedString::new).toList();
    out.writeStartObject().writePOJOProperty("columns", columns).writeArrayPropertyStart("rows");
  }

  void add(List<@Nullable Object> row) {
    if (++rows > MOST_ROWS) {
      throw ResultSizeLimit.exceeded("100,000 rows");
    }
    out.writeStartObject();
    for (int i = 0; i < columns.size(); i++) {
      out.writeName(columns.get(i));
      write(DplValueConverter.json(row.get(i)));
      ResultSizeLimit.check(bytes.size());
    }
    out.writeEndObject();
    // The first step is free, so that small queries are answered even when the budget is spent.
    if (bytes.size() > reserved + RESERVED_STEP) {
      reserved = bytes.size();
      memory.resize(COPIES * reserved);
    }
  }

  /** Common values skip Jackson's search for a serializer, which costs more than writing them. */
  private void write(@Nullable Object value) {
    if (value instanceof String text) {
      out.writeString(text);
    } else if (value instanceof Double number) {
      out.writeNumber(number);
    } else if (value instanceof Long number) {
      out.writeNumber(number);
    } else if (value instanceof Point point) {
      out.writeStartObject();
      out.writeNumberProperty("lat", point.lat()).writeNumberProperty("lon", point.lon());
      out.writeEndObject();
    } else {
      out.writePOJO(value);
    }
  }

  String json() {
    out.writeEndArray().writeEndObject().close();
    return bytes.toString(UTF_8);
  }
}
