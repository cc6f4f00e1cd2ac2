package dev.tendril.query.services;

import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.NativeQuery;

interface DplServiceVersionRepository
    extends JpaRepository<StoredDplServiceVersion, StoredDplServiceVersion.Key> {
  String CURRENT =
      "SELECT v.* FROM services JOIN service_versions v USING (name, version) WHERE NOT deleted";

  @NativeQuery(CURRENT + " AND name = ?1")
  Optional<StoredDplServiceVersion> findCurrent(String name);

  @NativeQuery(CURRENT + " ORDER BY name")
  List<StoredDplServiceVersion> findAllCurrent();

  @NativeQuery(CURRENT + " AND name > ?1 AND (?2 OR name = ANY (?3)) ORDER BY name LIMIT ?4")
  List<StoredDplServiceVersion> findCurrentAfter(
      String after, boolean all, String[] names, int limit);

  @NativeQuery(CURRENT + " AND definition ->> 'task' IS NOT NULL ORDER BY name")
  List<StoredDplServiceVersion> findCurrentTasks();

  List<StoredDplServiceVersion> findByNameAndVersionGreaterThanOrderByVersion(
      String name, int after, Limit limit);
}
