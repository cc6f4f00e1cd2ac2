package dev.tendril.dpl.watching;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What an agent is to do with an uploaded task. They travel as named texts. */
public sealed interface Orders {
  /** Run it on all that comes from one source, and write the results to another. */
  record Standing(String from, String into) implements Orders {
    @Override
    public Map<String, String> texts() {
      return Map.of("from", from, "into", into);
    }
  }

  /** Run it once over a camera's archive, and answer with at most so many bytes. */
  record Search(String id, String from, String camera, int bytes) implements Orders {
    @Override
    public Map<String, String> texts() {
      return Map.of("search", id, "from", from, "camera", camera, "bytes", "" + bytes);
    }
  }

  Map<String, String> texts();

  /** Nothing for orders of a kind that this version does not know. */
  static Optional<Orders> read(Map<String, String> texts) {
    String from = texts.get("from");
    String into = texts.get("into");
    String search = texts.get("search");
    if (from != null && search != null) {
      return Optional.of(
          new Search(
              search,
              from,
              Objects.requireNonNull(texts.get("camera")),
              Integer.parseInt(Objects.requireNonNull(texts.get("bytes")))));
    }
    return from == null || into == null ? Optional.empty() : Optional.of(new Standing(from, into));
  }
}
