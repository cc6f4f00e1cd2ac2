package dev.tendril.filter.algorithms;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Table;
import java.time.Instant;

/** One version of a source's filter. Its query never changes, as stored readings refer to it. */
@Entity
@Table(name = "algorithms")
@IdClass(StoredAlgorithm.VersionId.class)
class StoredAlgorithm {
  record VersionId(String source, int version) {}

  @Id private String source;
  @Id private int version;
  private String query;
  private int replaced;
  private Instant created;

  protected StoredAlgorithm() {}

  StoredAlgorithm(VersionId key, String query, int replaced, Instant created) {
    this.source = key.source();
    this.version = key.version();
    this.query = query;
    this.replaced = replaced;
    this.created = created;
  }

  void replaces(int previous) {
    replaced = previous;
  }

  AlgorithmService.SavedVersion saved() {
    return new AlgorithmService.SavedVersion(version, query, replaced, created);
  }
}
