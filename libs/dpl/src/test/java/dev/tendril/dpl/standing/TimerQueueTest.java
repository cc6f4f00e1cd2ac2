package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.standing.TimerQueue.Timer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimerQueueTest {
  @Test
  void timersFireInOrderOfDueTimeThenOfScheduling() {
    Random random = new Random(1);
    TimerQueue<Integer> queue = new TimerQueue<>();
    List<Timer<Integer>> timers = IntStream.range(0, 200).mapToObj(it -> new Timer<>(it)).toList();
    Map<Integer, Long> scheduled = new LinkedHashMap<>();
    for (int step = 0; step < 50_000; step++) {
      int owner = random.nextInt(timers.size());
      long time = random.nextInt(30);
      int action = random.nextInt(100);
      if (action == 0) {
        List<Integer> expected =
            scheduled.keySet().stream()
                .filter(it -> scheduled.get(it) <= time)
                .sorted(Comparator.comparing(scheduled::get))
                .toList();
        assertThat(queue.takeDue(time)).isEqualTo(expected);
        expected.forEach(scheduled::remove);
      } else if (action < 30) {
        queue.cancel(timers.get(owner));
        scheduled.remove(owner);
      } else {
        queue.wakeBy(timers.get(owner), time);
        if (time < scheduled.getOrDefault(owner, OutageAwareClock.NEVER)) {
          scheduled.remove(owner);
          scheduled.put(owner, time);
        }
      }
      assertThat(queue.firstDue())
          .isEqualTo(scheduled.values().stream().reduce(OutageAwareClock.NEVER, Math::min));
    }
  }
}
