package dev.tendril.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Test;

class TestServersTest {
  @Test
  void eachCallGetsADatabaseOfItsOwn() throws Exception {
    var servers = TestServers.fresh();
    try (var first = servers.database().connect();
        var second = TestServers.freshDatabase().connect()) {
      first.createStatement().execute("CREATE TABLE mine (x int)");
      assertThat(second.getMetaData().getTables(null, null, "mine", null).next()).isFalse();
    }
    var broker = URI.create(servers.amqpUrl());
    try (var socket = new Socket(broker.getHost(), broker.getPort())) {
      assertThat(socket.isConnected()).isTrue();
    }
  }
}
