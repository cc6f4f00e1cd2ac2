package dev.tendril.query.services;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.time.Instant;
import org.hibernate.annotations.OptimisticLock;

/** Names the current version of a service (a named query). The row outlives a deletion. */
@Entity
@Table(name = "services")
class StoredDplService {
  @Id private String name;

  /** The number of the latest definition, which is also the ETag that If-Match must name. */
  @Version private int version;

  /** Excluded from {@code @Version}, since deleting adds no definition and so no version. */
  @OptimisticLock(excluded = true)
  @Column
  private boolean deleted;

  protected StoredDplService() {}

  StoredDplService(String name) {
    this.name = name;
    version = 1;
  }

  /** Sets the definition of the current version, and restores the service if it was deleted. */
  StoredDplServiceVersion publish(ServiceDefinition definition, Instant now) {
    deleted = false;
    return new StoredDplServiceVersion(name, version, now, definition);
  }

  void delete() {
    deleted = true;
  }
}
