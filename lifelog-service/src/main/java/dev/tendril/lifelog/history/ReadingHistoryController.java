package dev.tendril.lifelog.history;

import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.lifelog.history.ReadingHistoryReader.HistoryRow;
import dev.tendril.lifelog.subjects.ReadingId;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.lifelog.subjects.SubjectAccessChecker;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/subjects/{type}/{id}/readings/{reading}")
@AllowRoles({KeyRole.DEVICE, KeyRole.AGENT})
@Tag(name = "History")
final class ReadingHistoryController {
  record Correction(@Schema(example = "{\"speed\": 1.4}") Map<String, @Nullable Object> values) {}

  private final SubjectAccessChecker access;
  private final ReadingCorrectionService corrections;
  private final ReadingHistoryReader history;

  ReadingHistoryController(
      SubjectAccessChecker access,
      ReadingCorrectionService corrections,
      ReadingHistoryReader history) {
    this.access = access;
    this.corrections = corrections;
    this.history = history;
  }

  @Operation(summary = "Correct a reading's items, or add some")
  @PatchMapping
  StoredReading correct(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable String reading,
      @RequestBody Correction correction) {
    SubjectId subject = access.manageable(caller, type, id);
    if (correction.values().isEmpty() || correction.values().containsValue(null)) {
      throw new BadInputException(
          "'values' needs at least one item, and no null. To erase an item, use DELETE with ?item=.");
    }
    return StoredReading.of(
        corrections.correct(
            subject, ReadingId.parse(reading), ItemValues.of(correction.values()).checked()));
  }

  @Operation(summary = "Erase a reading, or one of its items")
  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void erase(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable String reading,
      @RequestParam(required = false) @Nullable String item) {
    SubjectId subject = access.manageable(caller, type, id);
    if (item == null) {
      corrections.setErased(subject, ReadingId.parse(reading), true);
    } else {
      corrections.eraseItem(subject, ReadingId.parse(reading), item);
    }
  }

  @Operation(summary = "Restore an erased reading, or one of its erased items")
  @PostMapping("/restore")
  StoredReading restore(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable String reading,
      @RequestParam(required = false) @Nullable String item) {
    SubjectId subject = access.manageable(caller, type, id);
    return StoredReading.of(
        item == null
            ? corrections.setErased(subject, ReadingId.parse(reading), false)
            : corrections.restoreItem(subject, ReadingId.parse(reading), item));
  }

  @Operation(summary = "List every value that a reading's items have had, oldest first")
  @GetMapping("/history")
  Page<HistoryRow> history(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable String reading,
      PagingParams paging) {
    List<HistoryRow> rows = history.of(access.readable(caller, type, id), ReadingId.parse(reading));
    int first =
        paging.after(Integer::parseUnsignedInt).map(last -> Math.max(0, last + 1)).orElse(0);
    var indexes = IntStream.range(first, rows.size()).limit(paging.fetch()).boxed().toList();
    return paging.page(indexes, String::valueOf).map(rows::get);
  }
}
