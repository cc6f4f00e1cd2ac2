package dev.tendril.dpl.standing;

import dev.tendril.dpl.standing.EngineCheckpoint.SourceGroup;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Groups subjects by the sources that they report through, and counts how long backlogs have paused
 * each group. A subject keeps only its group's number, so a pause costs no work for each subject.
 */
final class SourceGroupTable {
  /** The group that every backlog pauses. It takes those for whom the table has no room. */
  static final byte ANY = 0;

  private static final int MOST_GROUPS = 256;

  private final List<SourceGroup> groups = new ArrayList<>();
  private final Map<SourceGroup, Byte> numbers = new HashMap<>();
  private final long[] pausedMicros = new long[MOST_GROUPS];
  private final boolean[] paused = new boolean[MOST_GROUPS];
  private Map<String, String> backlogs;

  SourceGroupTable(EngineCheckpoint.Clock saved) {
    backlogs = saved.backlogs();
    numberOf(new SourceGroup(null, Set.of()));
    for (EngineCheckpoint.Pause pause : saved.pauses()) {
      pausedMicros[Byte.toUnsignedInt(numberOf(pause.group()))] = pause.micros();
    }
  }

  byte numberOf(SourceGroup group) {
    Byte number = numbers.get(group);
    if (number != null || isFull()) {
      return number == null ? ANY : number;
    }
    byte next = (byte) groups.size();
    paused[groups.size()] = hasBacklog(group);
    groups.add(group);
    numbers.put(group, next);
    return next;
  }

  /** The group of a type's subjects whose sources are not known. */
  byte unknownOf(String type) {
    return numberOf(new SourceGroup(NameRules.fold(type), Set.of()));
  }

  /** The group that has this one's sources and one more. */
  byte with(byte number, String source) {
    Set<String> sources = new HashSet<>(get(number).sources());
    sources.add(source);
    return numberOf(new SourceGroup(null, Set.copyOf(sources)));
  }

  SourceGroup get(byte number) {
    return groups.get(Byte.toUnsignedInt(number));
  }

  boolean isFull() {
    return groups.size() == MOST_GROUPS;
  }

  boolean isPaused(byte number) {
    return paused[Byte.toUnsignedInt(number)];
  }

  long pausedMicros(byte number) {
    return pausedMicros[Byte.toUnsignedInt(number)];
  }

  /** The sources that had a backlog at the last tick (periodic clock event), with their types. */
  Map<String, String> backlogs() {
    return backlogs;
  }

  /** Pauses the groups of these sources for so long, and lets the others run. */
  void pause(Map<String, String> typeBySource, long micros) {
    backlogs =
        typeBySource.entrySet().stream()
            .collect(
                Collectors.toMap(
                    it -> NameRules.fold(it.getKey()), it -> NameRules.fold(it.getValue())));
    for (int i = 0; i < groups.size(); i++) {
      paused[i] = hasBacklog(groups.get(i));
      pausedMicros[i] += paused[i] ? micros : 0;
    }
  }

  List<EngineCheckpoint.Pause> saved() {
    return IntStream.range(0, groups.size())
        .mapToObj(i -> new EngineCheckpoint.Pause(groups.get(i), pausedMicros[i]))
        .toList();
  }

  private boolean hasBacklog(SourceGroup group) {
    if (!group.sources().isEmpty()) {
      return group.sources().stream().map(NameRules::fold).anyMatch(backlogs::containsKey);
    }
    return group.type() == null ? !backlogs.isEmpty() : backlogs.containsValue(group.type());
  }
}
