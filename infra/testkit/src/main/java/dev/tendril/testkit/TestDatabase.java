package dev.tendril.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * An empty PostgreSQL database of a test's own.
 *
 * @param url its JDBC URL, with user and password
 */
public record TestDatabase(String url) {
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  /** A source that connects anew each time; wrap it in a pool for many small queries. */
  public DataSource dataSource() {
    var source = new PGSimpleDataSource();
    source.setUrl(url);
    return source;
  }
}
