package dev.tendril.gateway.routing;

import static dev.tendril.gateway.routing.UploadBatchingFilter.unzipsLarge;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class UploadBatchingFilterTest {
  @Test
  void aGzippedBodyIsMeasuredWhateverLengthItStates() throws IOException {
    byte[] understated = gzip(1 << 20);
    Arrays.fill(understated, understated.length - 4, understated.length, (byte) 0);

    assertThat(unzipsLarge(understated)).isTrue();
    assertThat(unzipsLarge(gzip(200_000, 200_000))).isTrue();
    assertThat(unzipsLarge(gzip(200_000))).isFalse();
    assertThat(unzipsLarge(new byte[] {'{', '}'})).isFalse();
  }

  private static byte[] gzip(int... memberLengths) throws IOException {
    var zipped = new ByteArrayOutputStream();
    for (int length : memberLengths) {
      try (var out = new GZIPOutputStream(zipped)) {
        out.write(new byte[length]);
      }
    }
    return zipped.toByteArray();
  }
}
