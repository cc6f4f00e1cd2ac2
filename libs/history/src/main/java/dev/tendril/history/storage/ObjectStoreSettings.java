package dev.tendril.history.storage;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The S3-compatible store for segments (Parquet files of readings). An empty value is not set.
 *
 * @param url {@code s3://bucket/prefix}; without it, segments are kept in PostgreSQL
 * @param endpoint the store's address, unless it is Amazon's
 */
@ConfigurationProperties("tendril.segments")
public record ObjectStoreSettings(
    @DefaultValue("") String url,
    @DefaultValue("") String endpoint,
    @DefaultValue("") String region,
    @DefaultValue("") String accessKey,
    @DefaultValue("") String secretKey) {
  public static final ObjectStoreSettings NONE = new ObjectStoreSettings("", "", "", "", "");

  private static final Pattern URL = Pattern.compile("(?i)s3://([\\w.-]+)(?:/+([^?#]*?))?/*");

  public ObjectStoreSettings {
    url = url.strip();
    endpoint = endpoint.strip();
    region = region.isBlank() ? "us-east-1" : region.strip();
    accessKey = accessKey.strip();
    secretKey = secretKey.strip();
    if (!url.isEmpty()) {
      parts(url);
      if (accessKey.isEmpty() || secretKey.isEmpty()) {
        throw new IllegalArgumentException(
            "TENDRIL_SEGMENTS_URL needs TENDRIL_SEGMENTS_ACCESS_KEY and TENDRIL_SEGMENTS_SECRET_KEY.");
      }
      if (!endpoint.matches("|https?://[^\\s@?#]+")) {
        throw new IllegalArgumentException(
            "TENDRIL_SEGMENTS_ENDPOINT must look like https://HOST:9000.");
      }
    }
  }

  String bucket() {
    return parts(url).group(1);
  }

  /** Empty, or ends in a slash. */
  String prefix() {
    String prefix = parts(url).group(2);
    return prefix == null || prefix.isEmpty() ? "" : prefix + "/";
  }

  private static Matcher parts(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException("TENDRIL_SEGMENTS_URL must look like s3://BUCKET/PREFIX.");
    }
    return parts;
  }

  @Override
  public String toString() {
    return url;
  }
}
