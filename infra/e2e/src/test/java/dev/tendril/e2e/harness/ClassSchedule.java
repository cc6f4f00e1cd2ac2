package dev.tendril.e2e.harness;

import static java.util.Comparator.comparing;

import java.util.List;
import org.junit.jupiter.api.ClassDescriptor;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/**
 * Orders the classes to keep two cores busy with few hubs running. A free thread takes the first
 * class whose lock is free. The order affects only how long the suite takes.
 */
public final class ClassSchedule implements ClassOrderer {
  private static final String OTHERS = "the other classes, by name";

  private static final List<String> ORDER =
      List.of(
          // The first must need no lock: JUnit would wait for it, and lose its turn meanwhile.
          "FieldVerdictIT",
          // The two longest chains of classes that share a lock.
          "OutageIT",
          "WatchdogMoveIT",
          "OwnersIT",
          "ViewInstancesIT",
          "NotificationDeliveryIT",
          "CamerasIT",
          "PkLotIT",
          "OperationsIT",
          "LimitsIT",
          "FaultsIT",
          "ServiceFaultsIT",
          "RestartIT", // Last on its hub, since it undoes the separation of the services.
          // These mostly wait. FaultsIT needs the CPU: its load goes on until a restart is over.
          "VerdictsIT",
          "FieldIT",
          "MediatorsIT",
          "RescueExampleIT",
          // These start hubs of their own.
          "RecoveryIT",
          "ObjectStoreIT",
          // Browsers and demos use the CPU all the time, and would slow down the fault tests.
          "WorkerPageIT",
          "ConsoleActionsIT",
          "ConsoleIT",
          "TourIT",
          "ArchiveIT",
          // The other slow classes, so that short ones keep all threads busy to the end.
          "FixturesIT",
          "TracingIT",
          "ViewEqualsQueryIT",
          "RoutesIT",
          OTHERS);

  @Override
  public void orderClasses(ClassOrdererContext context) {
    context
        .getClassDescriptors()
        .sort(comparing(ClassSchedule::rank).thenComparing(ClassDescriptor::getDisplayName));
  }

  private static int rank(ClassDescriptor test) {
    String name = test.getTestClass().getSimpleName();
    return ORDER.indexOf(ORDER.contains(name) ? name : OTHERS);
  }
}
