package dev.tendril.agent.camera;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Invalid;
import dev.tendril.model.Region;
import dev.tendril.vision.Picture;
import dev.tendril.vision.Sketch;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SceneTest {
  private static final Sketch LOT = new Sketch(2, 6);

  private final List<Integer> decoded = new ArrayList<>();
  private final List<Invalid> troubles = new ArrayList<>();

  @Test
  void aFrameIsDecodedOnceAndOnlyIfAsked() {
    Scene third = scene(2, scene(1, scene(0, null)));
    Scene fourth = scene(3, third);
    assertThat(decoded).isEmpty();

    for (int space = 0; space < LOT.spaces(); space++) {
      assertThat(third.occupied(LOT.region(space))).isEqualTo(LOT.taken(2, space));
      assertThat(third.motion(LOT.region(space))).isEqualTo(space == 0);
      assertThat(fourth.motion(LOT.region(space))).isFalse();
    }

    assertThat(decoded).containsExactly(2, 1, 3);
  }

  @Test
  void theSameCallRunsOnce() {
    Scene scene = scene(0, null);

    for (int task = 0; task < 3; task++) {
      assertThat(scene.occupied(Region.of("[[2000,0],[2100,0],[2100,90]]"))).isNull();
    }

    assertThat(troubles).hasSize(1);
  }

  private Scene scene(int frame, Scene before) {
    return new Scene(
        () -> {
          decoded.add(frame);
          return Picture.decode(LOT.jpeg(frame));
        },
        before,
        troubles::add);
  }
}
