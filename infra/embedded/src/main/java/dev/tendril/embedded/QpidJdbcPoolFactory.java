package dev.tendril.embedded;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.server.model.KeyStore;
import org.apache.qpid.server.model.TrustStore;
import org.apache.qpid.server.store.jdbc.ConnectionProvider;
import org.apache.qpid.server.store.jdbc.JDBCConnectionProviderFactory;

/** Gives Qpid's JDBC store a connection pool; by default it reconnects for each transaction. */
public final class QpidJdbcPoolFactory implements JDBCConnectionProviderFactory {
  static final String URL_VARIABLE = "TENDRIL_BROKER_STORE";
  static final String SCHEMA = "broker";

  /** The JDBC URL, from the environment: Qpid would save a configured password to disk. */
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
    // Prefer indexes: the tables look empty, but a sequential scan reads every deleted row.
    pool.setConnectionInitSql("SET enable_seqscan = off");
    // By default the driver sends a message in pieces of 8 kB, and each wakes the database.
    pool.addDataSourceProperty("maxSendBufferSize", "131072");
    pool.setMinimumIdle(1);
    pool.setMaximumPoolSize(24);
    pool.setIdleTimeout(60_000);
    return new ConnectionProvider() {
      @Override
      public Connection getConnection() throws SQLException {
        return keepingIsolation(pool.getConnection());
      }

      @Override
      public void close() {
        pool.close();
      }
    };
  }

  /**
   * Ignores Qpid's requests for serializable isolation, which cost two round trips a transaction.
   * It is not needed, since no two of Qpid's transactions touch the same row at once.
   */
  private static Connection keepingIsolation(Connection pooled) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals("setTransactionIsolation")
                ? null
                : method.invoke(pooled, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    ClassLoader loader = QpidJdbcPoolFactory.class.getClassLoader();
    return (Connection) Proxy.newProxyInstance(loader, new Class<?>[] {Connection.class}, handler);
  }
}
