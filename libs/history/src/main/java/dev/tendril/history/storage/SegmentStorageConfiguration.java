package dev.tendril.history.storage;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.unit.DataSize;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(ObjectStoreSettings.class)
class SegmentStorageConfiguration implements DisposableBean {
  /**
   * A reader fetches files while it holds a connection of the service's pool. If it needed a second
   * one from there, readers could take them all and wait for each other.
   */
  private final HikariDataSource transfers = new HikariDataSource();

  SegmentStorageConfiguration(DataSource service) throws SQLException {
    service.unwrap(HikariDataSource.class).copyStateTo(transfers);
    transfers.setPoolName(transfers.getPoolName() + "-segments");
    transfers.setMinimumIdle(0);
    transfers.setMaximumPoolSize(2);
  }

  @Bean
  SegmentStore segmentStore(ObjectStoreSettings settings) {
    return new SegmentStore(transfers, settings);
  }

  @Bean
  SegmentCache segmentCache(
      SegmentStore store,
      @Value("${tendril.cache.folder:${java.io.tmpdir}/tendril-cache}") String folder,
      @Value("${tendril.cache.size:2GB}") DataSize size)
      throws IOException {
    return new SegmentCache(store, Path.of(folder), size.toBytes());
  }

  @Override
  public void destroy() {
    transfers.close();
  }
}
