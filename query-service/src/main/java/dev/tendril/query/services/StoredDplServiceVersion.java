package dev.tendril.query.services;

import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.JsonMappers;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Table;
import java.time.Instant;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.Immutable;

/** One version of a service (a named query). It never changes, since notifications refer to it. */
@Entity
@Immutable
@Table(name = "service_versions")
@IdClass(StoredDplServiceVersion.Key.class)
class StoredDplServiceVersion {
  record Key(String name, int version) {}

  @Id private String name;
  @Id private int version;
  private Instant created;

  /** Not Hibernate's JSON type, which writes jsonb and so would reorder the parameters. */
  @ColumnTransformer(write = "?::json")
  private String definition;

  protected StoredDplServiceVersion() {}

  StoredDplServiceVersion(String name, int version, Instant created, ServiceDefinition definition) {
    this.name = name;
    this.version = version;
    this.created = created;
    this.definition = JsonMappers.TEXT.writeValueAsString(definition);
  }

  DplServiceDefinition service() {
    return JsonMappers.TEXT
        .readValue(definition, ServiceDefinition.class)
        .as(name, version, created);
  }
}
