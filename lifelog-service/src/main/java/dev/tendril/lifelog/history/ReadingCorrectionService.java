package dev.tendril.lifelog.history;

import dev.tendril.api.ApiException;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.journal.WriterTypeCatalogCache;
import dev.tendril.lifelog.subjects.ReadingId;
import dev.tendril.lifelog.subjects.ReadingRepository;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.readings.decoding.CorrectedValueParser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.springframework.stereotype.Component;

/** Corrects, erases and restores a single reading or item. Each operation is idempotent. */
@Component
final class ReadingCorrectionService {
  private final LifelogWriter lifelog;
  private final LifelogReader reader;
  private final ReadingRepository readings;
  private final ReadingRevisionWriter revisionWriter;
  private final CurrentStateRebuilder rebuilder;
  private final ErasedValueRepository erasedValues;

  ReadingCorrectionService(
      LifelogWriter lifelog,
      LifelogReader reader,
      ReadingRepository readings,
      ReadingRevisionWriter revisionWriter,
      CurrentStateRebuilder rebuilder,
      ErasedValueRepository erasedValues) {
    this.lifelog = lifelog;
    this.reader = reader;
    this.readings = readings;
    this.revisionWriter = revisionWriter;
    this.rebuilder = rebuilder;
    this.erasedValues = erasedValues;
  }

  LoggedReading correct(SubjectId subject, ReadingId id, ItemValues values) {
    return change(
        readings.get(subject, id),
        (tx, reading) -> {
          requireNotErased(reading);
          SubjectType type = tx.types().getOrCreate(subject.type());
          ItemValues typed = ofKnownKinds(values, reading.values(), type, tx.types());
          return withItems(tx, subject, reading, tx.types().spelled(type, typed));
        });
  }

  /** Restores an erased item's last value, without checking it against the item's current kind. */
  LoggedReading restoreItem(SubjectId subject, ReadingId id, String item) {
    return change(
        readings.get(subject, id),
        (tx, reading) -> {
          requireNotErased(reading);
          if (reading.values().get(item) != null) {
            return reading;
          }
          long key = ReadingRevisionWriter.subject(tx, subject).key();
          var last = erasedValues.lastValue(key, id, NameRules.item(item));
          return withItems(tx, subject, reading, last.orElseThrow(() -> noSuchItem(item)));
        });
  }

  /** Erases one item. If it is the last, the reading is erased, so that no empty one is counted. */
  void eraseItem(SubjectId subject, ReadingId id, String item) {
    LoggedReading found = readings.get(subject, id);
    rebuilder.prefetch(subject, List.of(found));
    change(
        found,
        (tx, reading) -> {
          String stored = reading.values().spelling(item);
          if (stored == null) {
            throw noSuchItem(item);
          }
          Map<String, Object> rest = new LinkedHashMap<>(reading.values().map());
          rest.remove(stored);
          return rest.isEmpty()
              ? reading.with(reading.values(), true)
              : reading.with(new ItemValues(rest), reading.erased());
        });
  }

  LoggedReading setErased(SubjectId subject, ReadingId id, boolean erased) {
    LoggedReading found = readings.get(subject, id);
    if (erased) {
      rebuilder.prefetch(subject, List.of(found));
    }
    return change(found, (tx, reading) -> reading.with(reading.values(), erased));
  }

  /** Finding the reading first, outside the writer's lock, has fetched the file that holds it. */
  private LoggedReading change(
      LoggedReading found, BiFunction<LifelogTransaction, LoggedReading, LoggedReading> change) {
    SubjectId id = found.subject();
    ReadingId reading = new ReadingId(found.time(), found.identity());
    return lifelog.write(
        tx -> {
          CachedSubject subject = ReadingRevisionWriter.subject(tx, id);
          LoggedReading before = ReadingRepository.get(reader.joined(), id, reading);
          LoggedReading after = change.apply(tx, before);
          // Record a repeated erase too, so undoing a bulk erasure does not restore this reading.
          if (after.erased() || !after.equals(before)) {
            revisionWriter.revise(tx, subject, List.of(new ReadingRevision(before, after)), null);
          }
          return after;
        });
  }

  private static void requireNotErased(LoggedReading reading) {
    if (reading.erased()) {
      throw ApiException.conflict(
          "This reading is erased. Restore it first, with POST to its /restore.");
    }
  }

  private static ApiException noSuchItem(String item) {
    return new ApiException(
        404, "This reading has no item '%s'.".formatted(NameRules.excerpt(item)));
  }

  private static LoggedReading withItems(
      LifelogTransaction tx, SubjectId subject, LoggedReading reading, ItemValues more) {
    Map<String, Object> items = new LinkedHashMap<>(reading.values().map());
    items.putAll(more.map());
    ItemValues corrected = new ItemValues(items).checked();
    SubjectState state = ReadingRevisionWriter.subject(tx, subject).state();
    if (state != null
        && state.with(reading.time(), reading.received(), corrected).outgrows(state)) {
      throw new BadInputException(SubjectState.TOO_LARGE);
    }
    return reading.with(corrected, false);
  }

  private static ItemValues ofKnownKinds(
      ItemValues values, ItemValues replaced, SubjectType type, WriterTypeCatalogCache types) {
    Map<String, TypeCatalog.Property> properties = types.catalog().properties(type.name());
    Set<String> undeclared = types.catalog().undeclaredItems(type.name());
    var added =
        values.map().keySet().stream()
            .filter(ItemLimits::counts)
            .map(NameRules::fold)
            .filter(name -> !properties.containsKey(name) || !properties.get(name).declared());
    if (undeclared.addAll(added.toList()) && ItemLimits.tooMany(undeclared)) {
      throw new BadInputException(
          "Type %s may have %d undeclared item names. Declare the new ones."
              .formatted(type.name(), ItemLimits.ITEMS));
    }
    Map<String, Object> items = new LinkedHashMap<>(values.map());
    items.replaceAll(
        (name, value) -> {
          TypeCatalog.Property property = properties.get(NameRules.fold(name));
          if (property == null) {
            return value;
          }
          return !property.declared() && !types.hasKind(type, name)
              ? CorrectedValueParser.guess(value)
              : CorrectedValueParser.read(property, value, replaced.get(name));
        });
    return new ItemValues(items);
  }
}
