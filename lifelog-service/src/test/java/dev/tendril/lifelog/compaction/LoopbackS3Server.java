package dev.tendril.lifelog.compaction;

import dev.tendril.embedded.ChildProcess;
import dev.tendril.embedded.FreePortFinder;
import dev.tendril.embedded.HubDataFolder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** S3Proxy in a process of its own, with one bucket whose objects are plain files. */
final class LoopbackS3Server implements AutoCloseable {
  final Path bucket;
  private final int port = FreePortFinder.probe(InetAddress.getLoopbackAddress(), 0);
  private final ChildProcess process;

  LoopbackS3Server(Path root) throws IOException {
    HubDataFolder folder = HubDataFolder.at(root);
    bucket = Files.createDirectories(folder.root().resolve("buckets/fleet"));
    Path settings = folder.run("s3proxy.properties");
    Files.writeString(
        settings,
        """
        s3proxy.endpoint=http://127.0.0.1:%d
        s3proxy.authorization=aws-v4
        s3proxy.identity=tendril
        s3proxy.credential=a-secret-for-tests
        jclouds.provider=filesystem
        jclouds.identity=unused
        jclouds.credential=unused
        jclouds.filesystem.basedir=%s
        """
            .formatted(port, bucket.getParent()));
    String jar = Path.of("target/s3proxy.jar").toAbsolutePath().toString();
    var arguments = List.of("-XX:TieredStopAtLevel=1", "-jar", jar, "--properties", "" + settings);
    List<String> command = ChildProcess.java(folder, arguments);
    process = new ChildProcess("s3", folder, ChildProcess.Signal.TERM, command, Map.of());
  }

  Map<String, String> settings() {
    return Map.of(
        "tendril.segments.url", "s3://fleet/hub/",
        "tendril.segments.endpoint", "http://127.0.0.1:" + port,
        "tendril.segments.access-key", "tendril",
        "tendril.segments.secret-key", "a-secret-for-tests");
  }

  void start() throws IOException, InterruptedException {
    process.start();
    process.await(this::listens);
  }

  @Override
  public void close() {
    process.close();
  }

  private boolean listens() {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
