package dev.tendril.agent.camera;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JpegStreamSplitterTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "headers between, 2d2d0d0affd801ffd90d0a2d2dffd802ffd9, ffd801ffd9 ffd802ffd9",
    "a thumbnail, ffd8ffe10006ffd8ffd901ffd9, ffd8ffe10006ffd8ffd901ffd9",
    "stuffing and restarts, ffd8ffda0002ff00ffd0ffffd9, ffd8ffda0002ff00ffd0ffffd9",
    "one breaks off, ffd80102ffd803ffd9, ffd80102 ffd803ffd9",
    "joined midway, 0102ffd9ffd803ffd9, ffd803ffd9",
    "the stream ends, ffd8ffe1ff, ffd8ffe1ff"
  })
  void picturesAreFoundByTheirStructure(String what, String stream, String pictures)
      throws IOException {
    List<String> found = new ArrayList<>();

    JpegStreamSplitter.split(
        new ByteArrayInputStream(HexFormat.of().parseHex(stream)),
        bytes -> found.add(HexFormat.of().formatHex(bytes)));

    assertThat(String.join(" ", found)).isEqualTo(pictures);
  }

  @Test
  void aPictureWithNoEndIsRefused() {
    var endless = new ByteArrayInputStream(new byte[CameraImageReader.mostBytes() + 1]);

    assertThatThrownBy(() -> JpegStreamSplitter.split(endless, bytes -> {}))
        .hasMessageContaining("larger than");
  }
}
