package dev.tendril.embedded;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.server.model.KeyStore;
import org.apache.qpid.server.model.TrustStore;
import org.apache.qpid.server.store.jdbc.ConnectionProvider;
import org.apache.qpid.server.store.jdbc.JDBCConnectionProviderFactory;

/**
 * Gives Qpid's JDBC store a pool, without which it connects anew for each transaction. The address
 * comes from the environment, since Qpid would save it, password and all, in its configuration.
 */
public final class PooledStore implements JDBCConnectionProviderFactory {
  static final String URL_VARIABLE = "TENDRIL_BROKER_STORE";
  static final String SCHEMA = "broker";

  static String url() {
    return requireNonNull(System.getenv(URL_VARIABLE), URL_VARIABLE);
  }

  @Override
  public String getType() {
    return "POOLED";
  }

  @Override
  public Set<String> getProviderAttributeNames() {
    return Set.of();
  }

  @Override
  public ConnectionProvider getConnectionProvider(
      String url,
      String user,
      String password,
      KeyStore<?> keyStore,
      String keyStorePathProperty,
      String keyStorePasswordProperty,
      TrustStore<?> trustStore,
      String trustStorePathProperty,
      String trustStorePasswordProperty,
      Map<String, String> attributes) {
    var pool = new HikariDataSource();
    pool.setJdbcUrl(url());
    pool.setSchema(SCHEMA);
    pool.setMinimumIdle(1);
    pool.setMaximumPoolSize(24);
    pool.setIdleTimeout(60_000);
    return new ConnectionProvider() {
      @Override
      public Connection getConnection() throws SQLException {
        return pool.getConnection();
      }

      @Override
      public void close() {
        pool.close();
      }
    };
  }
}
