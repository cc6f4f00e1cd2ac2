package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The seven services of the hub. In code, "service" is kept for a named DPL query. */
public enum Component {
  GATEWAY,
  INGEST,
  FILTER,
  LIFELOG,
  VIEW,
  QUERY,
  NOTIFICATION;

  /** Also the name of its PostgreSQL schema. */
  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
