package dev.tendril.model;

import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;

/** Writes a reading's values as a JSON object, without Jackson's type lookup on every call. */
public final class ItemsSerializer extends ValueSerializer<ItemValues> {
  @Override
  public void serialize(ItemValues items, JsonGenerator out, SerializationContext context) {
    out.writeStartObject();
    for (Map.Entry<String, Object> item : items.map().entrySet()) {
      out.writeName(item.getKey());
      if (item.getValue() instanceof Double number) {
        out.writeNumber(number);
      } else if (item.getValue() instanceof Point point) {
        out.writeStartObject();
        out.writeNumberProperty("lat", point.lat());
        out.writeNumberProperty("lon", point.lon());
        out.writeEndObject();
      } else {
        context.writeValue(out, item.getValue());
      }
    }
    out.writeEndObject();
  }
}
