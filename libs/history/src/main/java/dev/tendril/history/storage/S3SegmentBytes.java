package dev.tendril.history.storage;

import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.DigestUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Keeps files as objects in one folder of an S3-compatible store. */
final class S3SegmentBytes {
  private static final Logger log = LoggerFactory.getLogger(S3SegmentBytes.class);

  /** After a failure, calls fail at once for this long, so that few of them wait for a timeout. */
  private static final long PAUSE_NANOS = Duration.ofSeconds(5).toNanos();

  private record Failure(String message, SdkException cause, long at) {}

  private final String bucket;
  private final String folder;

  /** Gives up sooner than the other client, since new readings may wait behind a download. */
  private final S3Client downloads;

  private final S3Client client;
  private volatile @Nullable Failure lastFailure;

  S3SegmentBytes(ObjectStoreSettings settings, String hubFolder) {
    bucket = settings.bucket();
    folder = settings.prefix() + hubFolder + "/";
    downloads = connect(settings, Duration.ofMillis(1_500));
    client = connect(settings, Duration.ofSeconds(30));
  }

  /** Throws unless the store answers, and accepts the bucket and the keys. */
  void probe() {
    call(() -> client.listObjectsV2(list -> list.bucket(bucket).prefix(folder).maxKeys(1)));
  }

  void upload(UUID id, Path source) throws IOException {
    String md5;
    try (InputStream in = Files.newInputStream(source)) {
      md5 = Base64.getEncoder().encodeToString(DigestUtils.md5Digest(in));
    }
    call(() -> client.putObject(put -> put.bucket(bucket).key(key(id)).contentMD5(md5), source));
  }

  /** Returns false if there is no such object. */
  boolean download(UUID id, Path target) throws IOException {
    Files.deleteIfExists(target);
    return call(
        () -> {
          try {
            downloads.getObject(get -> get.bucket(bucket).key(key(id)), target);
            return true;
          } catch (NoSuchKeyException e) {
            return false;
          }
        });
  }

  void delete(UUID id) {
    call(() -> client.deleteObject(delete -> delete.bucket(bucket).key(key(id))));
  }

  /** The ids of all the files in the folder. Objects with other names are not ours. */
  List<UUID> list() {
    Pattern ours =
        Pattern.compile(Pattern.quote(folder) + "([0-9a-f]{8}(-[0-9a-f]{4,12}){4})\\.parquet");
    return call(
        () ->
            client
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(folder))
                .contents()
                .stream()
                .map(object -> ours.matcher(object.key()))
                .filter(Matcher::matches)
                .map(name -> UUID.fromString(name.group(1)))
                .toList());
  }

  private void failIfDown() {
    Failure failure = lastFailure;
    if (failure != null && System.nanoTime() - failure.at() < PAUSE_NANOS) {
      throw new OutageException(failure.message(), failure.cause());
    }
  }

  private <T> T call(Supplier<T> request) {
    failIfDown();
    try {
      T result = request.get();
      lastFailure = null;
      return result;
    } catch (SdkException e) {
      String message =
          e instanceof S3Exception refusal
              ? "The object store answered %d (%s)."
                  .formatted(refusal.statusCode(), refusal.awsErrorDetails().errorCode())
              : "The object store is out of reach.";
      // A cancelled query says nothing about the store.
      if (!Thread.currentThread().isInterrupted()) {
        if (lastFailure == null) {
          log.warn("The object store failed: {}", e.getMessage());
        }
        lastFailure = new Failure(message, e, System.nanoTime());
      }
      throw new OutageException(message, e);
    }
  }

  private String key(UUID id) {
    return folder + SegmentFile.name(id);
  }

  private static S3Client connect(ObjectStoreSettings settings, Duration silence) {
    var keys = AwsBasicCredentials.create(settings.accessKey(), settings.secretKey());
    S3ClientBuilder builder =
        S3Client.builder()
            // With these four set, the SDK asks no metadata address and reads no profile.
            .credentialsProvider(StaticCredentialsProvider.create(keys))
            .region(Region.of(settings.region()))
            .defaultsMode(DefaultsMode.STANDARD)
            .overrideConfiguration(
                all ->
                    all.defaultProfileFile(ProfileFile.aggregator().build())
                        .retryStrategy(retries -> retries.maxAttempts(2))
                        .apiCallTimeout(Duration.ofMinutes(5)))
            .httpClientBuilder(
                UrlConnectionHttpClient.builder().connectionTimeout(silence).socketTimeout(silence))
            // Many compatible stores refuse the SDK's newer checksums, and its chunked uploads.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
    if (!settings.endpoint().isEmpty()) {
      builder.endpointOverride(URI.create(settings.endpoint())).forcePathStyle(true);
    }
    return builder.build();
  }
}
