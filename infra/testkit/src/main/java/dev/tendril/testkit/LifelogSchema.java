package dev.tendril.testkit;

import org.flywaydb.core.Flyway;

/** Gives a test the lifelog's tables, from the real migrations, without lifelog-service. */
public final class LifelogSchema {
  private LifelogSchema() {}

  /** A new database with the schema {@code lifelog}. */
  public static TestDatabase freshDatabase() {
    TestDatabase database = TestServers.freshDatabase();
    createIn(database);
    return database;
  }

  public static void createIn(TestDatabase database) {
    Flyway.configure()
        .dataSource(database.dataSource())
        .schemas("lifelog")
        .locations("classpath:lifelog-schema")
        .load()
        .migrate();
  }
}
