package dev.tendril.e2e.views;

import static dev.tendril.e2e.harness.Patience.eventually;

import dev.tendril.e2e.harness.Faults;
import dev.tendril.e2e.harness.Hub;
import dev.tendril.e2e.harness.Run;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(Order.DEFAULT + 1)
class ViewInstancesIT {
  @Test
  void viewsStayRightWhileAnInstanceJoinsAndIsKilled() {
    Hub hub = Hub.shared();
    var edits = new Edits(hub.admin(), "ViewShared", 3);
    List<View> views = edits.defineViews();
    int before = hub.instances("view").size();

    Run second = hub.join("view");
    IntStream.range(0, 30).forEach(i -> edits.any());
    views.forEach(View::awaitEqualToQuery);
    IntStream.range(0, 5).forEach(i -> edits.add());
    Faults.kill(second.pid());
    IntStream.range(0, 15).forEach(i -> edits.any());

    eventually().until(() -> hub.instances("view").size() == before);
    views.forEach(View::awaitEqualToQuery);
    views.forEach(View::delete);
  }
}
