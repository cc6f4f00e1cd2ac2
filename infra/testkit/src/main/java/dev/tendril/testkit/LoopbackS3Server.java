package dev.tendril.testkit;

import dev.tendril.embedded.ChildProcess;
import dev.tendril.embedded.FreePortFinder;
import dev.tendril.embedded.HubDataFolder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** S3Proxy in a process of its own, with one bucket whose objects are plain files. */
public final class LoopbackS3Server implements AutoCloseable {
  private final Path bucket;
  private final int port = FreePortFinder.probe(InetAddress.getLoopbackAddress(), 0);
  private final ChildProcess process;

  public LoopbackS3Server(Path root) throws IOException {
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
    // The build copies it next to this module's classes, or its jar.
    URL module = LoopbackS3Server.class.getProtectionDomain().getCodeSource().getLocation();
    String jar = Path.of(URI.create(module.toString())).resolveSibling("s3proxy.jar").toString();
    var arguments = List.of("-XX:TieredStopAtLevel=1", "-jar", jar, "--properties", "" + settings);
    List<String> command = ChildProcess.java(folder, arguments);
    process = new ChildProcess("s3", folder, ChildProcess.Signal.TERM, command, Map.of());
  }

  /** The folder that holds the objects under this prefix. */
  public Path folder(String prefix) {
    return bucket.resolve(prefix);
  }

  /** The environment variables with which a hub keeps its segments under this prefix. */
  public Map<String, String> variables(String prefix) {
    return Map.of(
        "TENDRIL_SEGMENTS_URL",
        "s3://fleet/" + prefix,
        "TENDRIL_SEGMENTS_ENDPOINT",
        "http://127.0.0.1:" + port,
        "TENDRIL_SEGMENTS_ACCESS_KEY",
        "tendril",
        "TENDRIL_SEGMENTS_SECRET_KEY",
        "a-secret-for-tests");
  }

  public void start() throws IOException, InterruptedException {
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
