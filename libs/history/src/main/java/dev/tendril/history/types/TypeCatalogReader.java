package dev.tendril.history.types;

import dev.tendril.model.TypeCatalog;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads the subject types. A service that needs nothing else of the lifelog imports only this. */
public final class TypeCatalogReader {
  private final JdbcClient db;

  public TypeCatalogReader(JdbcClient db) {
    this.db = db;
  }

  public TypeCatalog catalog() {
    return new TypeCatalog(
        db.sql("SELECT * FROM lifelog.types")
            .query((row, index) -> TypeRowMapper.type(row))
            .list());
  }
}
