package dev.tendril.filter.algorithms;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.FilterAlgorithm;
import dev.tendril.filter.algorithms.AlgorithmService.SavedVersion;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.clients.IngestServiceClient;
import dev.tendril.platform.clients.IngestServiceClient.AlgorithmChoice;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Algorithms")
final class AlgorithmController {
  private static final String PATH = "/v1/sources/{name}/algorithm";

  record AlgorithmDefinition(
      @Schema(example = "SELECT * FROM READING WHERE accuracy < 50 OR alarm IS NOT NULL")
          String query) {}

  record Rollback(
      @Schema(description = "If absent, the one that the version in force replaced", example = "1")
          @Nullable Integer version) {}

  record AlgorithmVersion(int version, String query, Instant created, boolean inForce) {
    static AlgorithmVersion of(SavedVersion saved, int inForce) {
      return new AlgorithmVersion(
          saved.version(), saved.query(), saved.created(), saved.version() == inForce);
    }
  }

  record Trial(
      @Schema(
              description = "The algorithm in force, if absent",
              example = "SELECT *, speed * 3.6 AS kmh FROM READING")
          @Nullable String query,
      @Schema(example = "[{\"subject\": \"alice\", \"values\": {\"speed\": 2}}]")
          List<@Nullable Map<String, Object>> readings) {}

  /** {@code kept} has readings as they would be stored; {@code dropped} has them as sent. */
  record TrialResult(List<TriedReading> kept, List<TriedReading> dropped, List<String> rejected) {}

  record TriedReading(String subject, Instant time, Map<String, Object> values) {
    static TriedReading of(Reading reading, ItemValues values) {
      return new TriedReading(reading.subject(), reading.time(), values.map());
    }
  }

  private final AlgorithmService algorithms;
  private final IngestServiceClient ingest;
  private final Clock clock;

  AlgorithmController(AlgorithmService algorithms, IngestServiceClient ingest, Clock clock) {
    this.algorithms = algorithms;
    this.ingest = ingest;
    this.clock = clock;
  }

  @Operation(summary = "Save an algorithm. It applies to every reading sent after this returns")
  @PutMapping(PATH)
  AlgorithmVersion putAlgorithm(@PathVariable String name, @RequestBody AlgorithmDefinition body) {
    ReadingSource source = ingest.source(name);
    SavedVersion old = source.algorithm() == 0 ? null : algorithms.get(name, source.algorithm());
    // Applying one file of definitions twice should not make two versions.
    if (old != null && old.query().equals(body.query())) {
      return activate(source, old);
    }
    // The version is committed before any reading names it. Another may come into force meanwhile.
    SavedVersion saved = algorithms.add(name, body.query(), source.algorithm());
    return algorithms.locked(
        name,
        () -> {
          algorithms.setReplaced(name, saved.version(), ingest.source(name).algorithm());
          return activate(source, saved);
        });
  }

  @Operation(summary = "Read the algorithm in force")
  @GetMapping(PATH)
  AlgorithmVersion getAlgorithm(@PathVariable String name) {
    int version = ingest.source(name).algorithm();
    if (version == 0) {
      throw ApiException.missing("algorithm on source", name);
    }
    return AlgorithmVersion.of(algorithms.get(name, version), version);
  }

  @Operation(summary = "Pass readings through unchanged. The versions stay")
  @DeleteMapping(PATH)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void deleteAlgorithm(@PathVariable String name) {
    ingest.setAlgorithm(ingest.source(name).name(), new AlgorithmChoice(0));
  }

  @Operation(summary = "List the versions, oldest first")
  @GetMapping(PATH + "/versions")
  Page<AlgorithmVersion> listAlgorithmVersions(@PathVariable String name, PagingParams paging) {
    int inForce = ingest.source(name).algorithm();
    List<SavedVersion> versions =
        algorithms.after(name, paging.after(Integer::valueOf).orElse(0), paging.fetch());
    return paging
        .page(versions, saved -> String.valueOf(saved.version()))
        .map(saved -> AlgorithmVersion.of(saved, inForce));
  }

  @Operation(summary = "Read one version")
  @GetMapping(PATH + "/versions/{version}")
  AlgorithmVersion getAlgorithmVersion(@PathVariable String name, @PathVariable int version) {
    int inForce = ingest.source(name).algorithm();
    return AlgorithmVersion.of(algorithms.get(name, version), inForce);
  }

  @Operation(summary = "Put an earlier version in force again")
  @PostMapping(PATH + "/rollbacks")
  AlgorithmVersion rollBackAlgorithm(
      @PathVariable String name, @RequestBody(required = false) @Nullable Rollback body) {
    Integer version = body == null ? null : body.version();
    return algorithms.locked(
        name,
        () -> {
          ReadingSource source = ingest.source(name);
          return activate(
              source, algorithms.get(name, version == null ? replaced(source) : version));
        });
  }

  @Operation(summary = "Try an algorithm on up to 100 readings. Saves and stores nothing")
  @PostMapping(PATH + "/trials")
  TrialResult tryAlgorithm(@PathVariable String name, @RequestBody Trial trial) {
    ReadingSource source = ingest.source(name);
    FilterAlgorithm algorithm = choose(source, trial.query());
    IngestServiceClient.Preview samples = ingest.preview(source.name(), trial.readings());
    if (samples.more()) {
      throw new BadInputException("A trial takes at most 100 readings.");
    }
    TrialResult result = new TrialResult(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    samples.rejected().forEach(rejection -> result.rejected().add(rejection.message()));
    for (IngestServiceClient.PreviewReading sample : samples.readings()) {
      Reading reading = new Reading(sample.subject(), sample.time(), 0, sample.values());
      try {
        algorithm
            .apply(reading, clock.instant())
            .map(ItemValues::checked)
            .ifPresentOrElse(
                values -> result.kept().add(TriedReading.of(reading, values)),
                () -> result.dropped().add(TriedReading.of(reading, reading.values())));
      } catch (BadInputException e) {
        result.rejected().add(e.getMessage());
      }
    }
    return result;
  }

  /** Serves a source's filter query to the gateway, which passes it on to agents. */
  @Hidden
  @GetMapping("/internal/algorithms/{source}/{version}")
  SavedVersion version(@PathVariable String source, @PathVariable int version) {
    return algorithms.get(source, version);
  }

  private FilterAlgorithm choose(ReadingSource source, @Nullable String query) {
    if (query != null) {
      return FilterAlgorithm.compile(query);
    }
    if (source.algorithm() == 0) {
      throw new BadInputException(
          "The source has no algorithm in force. Give one to try as 'query'.");
    }
    return algorithms.compiled(source.name(), source.algorithm());
  }

  private int replaced(ReadingSource source) {
    int inForce = source.algorithm();
    int replaced = inForce == 0 ? 0 : algorithms.get(source.name(), inForce).replaced();
    if (replaced == 0) {
      throw ApiException.conflict(
          "No version comes before the one in force. Name a version, or delete the algorithm.");
    }
    return replaced;
  }

  private AlgorithmVersion activate(ReadingSource source, SavedVersion saved) {
    ingest.setAlgorithm(source.name(), new AlgorithmChoice(saved.version()));
    return AlgorithmVersion.of(saved, saved.version());
  }
}
