package dev.tendril.model;

import java.util.Map;
import java.util.Set;

/** Detects a reading's {@code alarm} item (field), by which an app or tracker calls for help. */
public final class AlarmItem {
  public static final String ITEM = "alarm";

  private static final Set<String> QUIET = Set.of("", "false", "0", "0.0", "no", "none", "off");

  private AlarmItem() {}

  /** Returns a map of only the alarm item, or an empty map if no alarm is raised. */
  public static Map<String, Object> raisedIn(ItemValues values) {
    String name = values.spelling(ITEM);
    Object alarm = name == null ? null : values.map().get(name);
    return name == null || alarm == null || QUIET.contains(NameRules.fold(alarm.toString()))
        ? Map.of()
        : Map.of(name, alarm);
  }
}
