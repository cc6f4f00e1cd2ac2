package dev.tendril.readings.decoding;

import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ValueKind;
import dev.tendril.model.events.Batch.Rejected;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Accepts or rejects each parsed reading (draft) of a request, by rules common to all formats. */
public final class ReadingValidator {
  private static final Duration MAX_AHEAD = Duration.ofDays(1);

  /** The GPS week number has ten bits, so old receivers report dates this much too early. */
  private static final Duration GPS_ROLLOVER = Duration.ofDays(1_024 * 7);

  private static final int MAX_RAW_LENGTH = 2 * ItemLimits.READING_CHARACTERS;

  /** Receives the outcome of each record in a request, once and in order. */
  public interface Sink {
    void accept(Reading reading);

    void reject(Rejected rejected);

    /** Counts a record that is skipped on purpose, such as an app's event among its positions. */
    default void drop() {}

    /** Sets whether the next readings have already passed the filter query of their input. */
    default void filtered(boolean already) {}

    /** Signals that the sender has paused, so buffered readings should be flushed. */
    default void senderIdle() {}
  }

  private final ReadingSource source;
  private final ItemNameCountLimiter itemNames;
  private final UploadOptions options;
  private final InstantSource clock;
  private final Sink sink;
  private final UploadTimeParser times;
  private final ReadingItemsConverter items;
  private final ReadingIdentityHash hashes;
  private final @Nullable String ownSubject;
  private final @Nullable String defaultSubject;
  private final @Nullable Instant defaultTime;
  private long count;
  private final UploadWarnings warnings = new UploadWarnings();
  private long lastLine = -1;

  /** When the clock was last read. A file's reading from before then needs no new look at it. */
  private Instant arrival = Instant.MIN;

  private boolean live;
  private boolean stampedAny;
  private boolean refusing = true;

  /** {@code ownSubject} is the only subject id that the caller may write; null allows any. */
  public ReadingValidator(
      ReadingSource source,
      ItemNameCountLimiter itemNames,
      UploadOptions options,
      @Nullable String ownSubject,
      InstantSource clock,
      Sink sink) {
    this.source = source;
    this.itemNames = itemNames;
    this.options = options;
    this.clock = clock;
    this.sink = sink;
    this.times = new UploadTimeParser(options, source.zone());
    this.items = new ReadingItemsConverter(itemNames, times);
    this.hashes = new ReadingIdentityHash(source.name());
    String subject = options.get("subject");
    this.ownSubject = ownSubject;
    this.defaultSubject = subject == null ? ownSubject : permitted(NameRules.subjectId(subject));
    String time = options.get("time");
    this.defaultTime = time == null || time.equals("now") ? null : times.read(time);
    if (options.all("locationColumn").contains("")) {
      warnings.expectNoOtherPosition();
    }
  }

  /** A validator with the same source and sink, but other options. */
  public ReadingValidator with(UploadOptions other) {
    return new ReadingValidator(source, itemNames, other, ownSubject, clock, sink);
  }

  public UploadWarnings warnings() {
    return warnings;
  }

  /** Treats all readings as live GPS fixes, so invalid locations and week rollover are handled. */
  public void expectLiveFixes() {
    live = true;
  }

  /**
   * Whether to store even a few readings before this error: yes if the body was cut short, unless
   * one was stamped with its arrival time, since a resend would then store it twice.
   */
  public boolean keepsReadingsBefore(RuntimeException fault) {
    return fault instanceof TruncatedBodyException && count > 0 && !stampedAny;
  }

  public UploadOptions options() {
    return options;
  }

  public UploadTimeParser times() {
    return times;
  }

  public @Nullable ValueKind declared(String item) {
    return itemNames.declared(item);
  }

  /** The item name for an unnamed polygon: the type's only polygon property, or else "area". */
  public String polygonItem() {
    List<String> declared = itemNames.polygons();
    return declared.size() == 1 ? declared.get(0) : "area";
  }

  /** The subject of readings that name none. */
  public @Nullable String defaultSubject() {
    return defaultSubject;
  }

  /** Infers a number or boolean from text. A declared item stays text, to be converted later. */
  public Object typed(String item, String text) {
    return declared(item) == null ? ItemValueConverter.guess(text) : text;
  }

  public Instant now() {
    return clock.instant();
  }

  /** The number of records so far, whether accepted, rejected or dropped. */
  public long count() {
    return count;
  }

  /** From now on, an error that would fail the whole request rejects only its reading. */
  public void refuseNothing() {
    refusing = false;
  }

  /** Fails the request if it has no default subject, instead of rejecting every reading. */
  public void requireSubject() {
    if (defaultSubject == null && refusing) {
      throw new BadInputException(
          "The body does not say whose readings these are. Add subject=ID.");
    }
  }

  /** Validates a draft, as a GPS fix if live fixes are expected. False if it is rejected. */
  public boolean offer(DraftReading draft) {
    return live ? offerFix(draft) : check(draft);
  }

  /** Validates a GPS fix, after removing an invalid location such as 0,0. */
  public boolean offerFix(DraftReading draft) {
    if (removeNoPosition(draft.values()) && draft.values().isEmpty()) {
      drop();
      return true;
    }
    return check(draft);
  }

  /** Removes an invalid location and adds a warning. Returns whether there was one. */
  boolean removeNoPosition(Map<String, Object> values) {
    boolean removed = InvalidGpsFixFilter.clean(values);
    if (removed) {
      warnings.expectNoOtherPosition();
      warnings.add(
          "Some locations were left out as no position: 0,0, a negative accuracy or a fix marked"
              + " invalid.");
    }
    return removed;
  }

  /** Whether a reading with this time would be accepted. */
  public boolean isUsable(Object time) {
    try {
      return !times.read(time).isAfter(clock.instant().plus(MAX_AHEAD));
    } catch (BadInputException e) {
      return false;
    }
  }

  private boolean check(DraftReading draft) {
    String subject = null;
    Instant time = null;
    Reading reading;
    try {
      subject = subject(draft.subject());
      Instant stated = draft.time() == null ? defaultTime : times.read(draft.time());
      if (stated == null || live || stated.isAfter(arrival)) {
        arrival = clock.instant().truncatedTo(ChronoUnit.MICROS);
      }
      time = stated == null ? arrival : withoutRollover(stated);
      stampedAny |= stated == null;
      if (time.isAfter(arrival) && time.isAfter(arrival.plus(MAX_AHEAD))) {
        throw new BadInputException(
            "The time %s is more than a day ahead. Check the sender's clock.".formatted(time));
      }
      ItemValues values = items.convert(draft.values());
      long identity = identity(draft.id(), stated != null, values);
      reading =
          new Reading(
              subject,
              time,
              identity,
              draft.notes().isEmpty() ? values : items.convert(draft.valuesAndNotes()));
    } catch (BadInputException e) {
      if (e instanceof AmbiguousUploadException && refusing) {
        throw new BadInputException(e.getMessage(), draft.line(), null);
      }
      reject(draft.line(), e.getMessage(), draft.subject(), raw(draft, subject, time));
      return false;
    }
    count++;
    lastLine = draft.line();
    warnings.observe(reading.values());
    if (count <= UploadWarnings.SAMPLE) {
      warnings.noteShapes(reading.values(), itemNames.polygons());
    }
    sink.accept(reading);
    return true;
  }

  /** Corrects GPS week rollover, but only in live readings: a file may really be that old. */
  private Instant withoutRollover(Instant stated) {
    if (!live) {
      return stated;
    }
    Instant corrected = stated.plus(GPS_ROLLOVER);
    boolean rolledOver = Duration.between(corrected, arrival).abs().compareTo(MAX_AHEAD) <= 0;
    return rolledOver ? corrected : stated;
  }

  public void drop() {
    count++;
    sink.drop();
  }

  /** Rejects a draft in which the decoder found an error. */
  public void reject(DraftReading draft, String message) {
    String subject = draft.subject() == null ? defaultSubject : null;
    reject(draft.line(), message, draft.subject(), raw(draft, subject, null));
  }

  /** Rejects parsed JSON that the decoder could not convert to a draft. */
  public void rejectJson(
      long line, String message, @Nullable Object subject, @Nullable Object json) {
    reject(line, message, subject, JsonMappers.TEXT.writeValueAsString(json));
  }

  /** Rejects a record, keeping {@code raw} as its original text. */
  public void reject(long line, String message, @Nullable Object subject, String raw) {
    count++;
    // Add the reading's number if the line number repeats, as in a one-line JSON array.
    String where = line == lastLine ? "Reading %d: ".formatted(count) : "";
    lastLine = line;
    String whose = subject == null || ownSubject != null ? defaultSubject : asId(subject);
    String cause = NameRules.storable(where + message);
    String kept = NameRules.storable(raw.substring(0, Math.min(raw.length(), MAX_RAW_LENGTH)));
    sink.reject(new Rejected(line, cause, whose, kept, replayOptions()));
  }

  /**
   * The time options to keep with a rejected reading, for a later retry; null if there are none.
   */
  public @Nullable Map<String, String> replayOptions() {
    Map<String, String> kept = new LinkedHashMap<>();
    for (String name : List.of("time", "zone", "timeFormat", "overlap")) {
      String value = name.equals("timeFormat") ? times.format() : options.get(name);
      if (value != null) {
        kept.put(name, NameRules.storable(value));
      }
    }
    return kept.isEmpty() ? null : kept;
  }

  /** Sets whether the next readings have already passed the filter query of their input. */
  public void filtered(boolean already) {
    sink.filtered(already);
  }

  /** Called by a decoder that has consumed all available input and is about to block. */
  public void senderIdle() {
    sink.senderIdle();
  }

  /** Returns the value as a subject id, or null if invalid: later stages assume valid ids. */
  private static @Nullable String asId(Object given) {
    try {
      return label("A subject's id", given);
    } catch (BadInputException e) {
      return null;
    }
  }

  private String subject(@Nullable Object given) {
    if (given != null) {
      // The length is checked without the prefix of Type/id, which an export may have added.
      boolean bare = live || given.equals(ownSubject);
      Object id = !bare && given instanceof String name ? itemNames.id(name) : given;
      return permitted(label("A subject's id", id));
    }
    if (defaultSubject == null) {
      throw new BadInputException(
          "The reading has no subject. Give it one, or add subject=ID to the URL.");
    }
    return defaultSubject;
  }

  private String permitted(String subject) {
    if (ownSubject != null && !ownSubject.equals(subject)) {
      throw ApiException.forbidden(
          "This key writes only as '%s', and not as '%s'."
              .formatted(ownSubject, NameRules.excerpt(subject)));
    }
    return subject;
  }

  private long identity(@Nullable Object id, boolean timed, ItemValues values) {
    String given = id == null ? null : label("A reading's id", id);
    if (!timed) {
      // A random identity: equal readings with the same arrival time are still separate events.
      return ThreadLocalRandom.current().nextLong();
    }
    return given == null ? hashes.ofValues(values) : hashes.ofId(given);
  }

  private static String label(String what, Object value) {
    if (value instanceof String || (value instanceof Number && !(value instanceof Double))) {
      return NameRules.label(what, value.toString());
    }
    throw new BadInputException(what + " must be text or a whole number.");
  }

  /** The draft as JSON, with its resolved subject and time, so that it can be resubmitted. */
  private static String raw(DraftReading draft, @Nullable String subject, @Nullable Instant time) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("subject", subject == null ? draft.subject() : subject);
    json.put("time", time == null ? draft.time() : time);
    json.put("id", draft.id());
    json.put("values", draft.valuesAndNotes());
    json.values().removeIf(Objects::isNull);
    return JsonMappers.TEXT.writeValueAsString(json);
  }
}
