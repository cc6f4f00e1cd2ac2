package dev.tendril.agent.framesearch;

import dev.tendril.agent.camera.CameraRegions;
import dev.tendril.agent.camera.FrameAnalysis;
import dev.tendril.agent.camera.FrameArchive;
import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.model.BadInputException;
import dev.tendril.model.CameraSearchResult;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.vision.DecodedImage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one query over a camera's archived frames, oldest first, within size and time limits. */
final class FrameArchiveSearch {
  /** Half of the hub's timeout, which leaves time to send the result. */
  private static final Duration LONGEST = Duration.ofSeconds(60);

  private final SensorTaskQuery task;
  private final CameraRegions view;
  private final FrameArchive archive;
  private final List<Map<String, Object>> rows = new ArrayList<>();
  private long bytesLeft;
  private @Nullable String firstError;

  FrameArchiveSearch(
      SensorTaskQuery task, CameraRegions view, FrameArchive archive, int mostBytes) {
    this.task = task;
    this.view = view;
    this.archive = archive;
    bytesLeft = mostBytes;
  }

  CameraSearchResult run(Instant now) {
    long deadline = System.nanoTime() + LONGEST.toNanos();
    FrameAnalysis scene = null;
    Optional<Instant> next = archive.after(Instant.EPOCH);
    while (next.isPresent() && !next.get().isAfter(now)) {
      Instant time = next.get();
      if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
        return stoppedAt(time, "its time was up");
      }
      scene =
          new FrameAnalysis(
              () -> DecodedImage.decode(archive.read(time)), scene, cause -> note(time, cause));
      if (!add(view.at(time, scene).results(task, now), time)) {
        return rows.isEmpty()
            ? findings(
                "The rows of the frame of %s alone are past this search's size. Search one camera, or select less."
                    .formatted(time))
            : stoppedAt(time, "the result was full");
      }
      next = archive.after(time);
    }
    return findings(firstError);
  }

  /** Adds all of a frame's rows or none, so a search resumed at that frame repeats no row. */
  private boolean add(List<Reading> results, Instant time) {
    List<Map<String, Object>> found = new ArrayList<>();
    try {
      for (Reading result : results) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("id", result.subject());
        row.put("time", time.toString());
        result.values().map().forEach((name, value) -> row.put(name, shown(value, time)));
        bytesLeft -= JsonMappers.TEXT.writeValueAsBytes(row).length + 1;
        if (bytesLeft < 0) {
          return false;
        }
        found.add(row);
      }
      rows.addAll(found);
    } catch (BadInputException e) {
      note(time, e);
    }
    return true;
  }

  /** Turns a selected frame into a data URL. This is the only way that images leave the agent. */
  private Object shown(Object value, Instant time) {
    if (!(value instanceof FrameAnalysis)) {
      return value;
    }
    byte[] bytes = archive.read(time);
    String format = bytes.length > 0 && bytes[0] == (byte) 0xff ? "jpeg" : "png";
    return "data:image/%s;base64,%s".formatted(format, Base64.getEncoder().encodeToString(bytes));
  }

  private void note(Instant time, BadInputException cause) {
    if (firstError == null) {
      firstError = "The frame of %s: %s".formatted(time, cause.getMessage());
    }
  }

  private CameraSearchResult stoppedAt(Instant time, String why) {
    return findings(
        "The search stopped at %s, since %s. Ask again from there.".formatted(time, why));
  }

  private CameraSearchResult findings(@Nullable String gap) {
    return new CameraSearchResult(rows, gap, archive.after(Instant.EPOCH).orElse(null));
  }
}
