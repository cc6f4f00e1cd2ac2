package dev.tendril.standalone;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.StartupException;
import dev.tendril.model.HubComponent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "service", description = "Run one more instance of a service, in a running hub.")
final class StartServiceCommand extends ForegroundCommand {
  @Mixin HubLaunchOptions options = new HubLaunchOptions();

  @Parameters(paramLabel = "NAME", description = "One of ${COMPLETION-CANDIDATES}.")
  HubComponent service = HubComponent.FILTER;

  @Override
  void run() throws IOException, InterruptedException {
    if (!DataFolderLock.isHeld(options.data.path)) {
      throw new StartupException(
          "no hub is running in %s; start one with `tendril up`, or name its folder with --data"
              .formatted(options.data.path));
    }
    if (service == HubComponent.GATEWAY) {
      options.check();
    }
    HubDataFolder folder = HubDataFolder.at(options.data.path);
    long pid = ProcessHandle.current().pid();
    Path log = folder.log(service + "-" + pid);
    SharedLoggingSystem.sendTo(log);
    InProcessServiceRunner contexts = closeOnExit(new InProcessServiceRunner(log));
    contexts.start(service, ServiceUrlsAndKeys.read(folder).settings(service, options));
    while (!contexts.started()) {
      MILLISECONDS.sleep(50);
    }
    String address = service == HubComponent.GATEWAY ? " at " + options.url() : "";
    System.out.printf("%s has joined the hub%s (pid %d, log %s)%n", service, address, pid, log);
    new CountDownLatch(1).await();
  }
}
