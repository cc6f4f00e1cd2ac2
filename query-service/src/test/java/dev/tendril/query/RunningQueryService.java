package dev.tendril.query;

import dev.tendril.model.HubComponent;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.servicetest.ServiceUnderTest;
import dev.tendril.servicetest.TestBrokerClient;
import dev.tendril.testkit.LifelogSchema;
import dev.tendril.testkit.TestServers;

/** The query-service that this module's tests share. Its periodic tasks are off. */
public final class RunningQueryService {
  private static final TestServers SERVERS = TestServers.fresh();
  public static final TestBrokerClient BROKER = new TestBrokerClient(SERVERS);
  public static final ServiceUnderTest SERVICE = start();

  private RunningQueryService() {}

  public static <T> T bean(Class<T> type) {
    return SERVICE.bean(type);
  }

  private static ServiceUnderTest start() {
    LifelogSchema.createIn(SERVERS.database());
    var service = ServiceUnderTest.start(HubComponent.QUERY, QueryApplication.class, SERVERS);
    service.bean(PeriodicTaskScheduler.class).stop();
    return service;
  }
}
