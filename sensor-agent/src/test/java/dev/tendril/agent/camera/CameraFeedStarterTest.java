package dev.tendril.agent.camera;

import static dev.tendril.agent.camera.CameraFixture.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import dev.tendril.agent.pipeline.PipelineStage;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.AgentPurgeNotice;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.vision.SyntheticCarPark;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CameraFeedStarterTest {
  private static final SyntheticCarPark LOT = new SyntheticCarPark(2, 6);

  /** In the first two a car stands in the first space, and in the third it has left. */
  private static final List<byte[]> FRAMES = List.of(LOT.jpeg(0), LOT.jpeg(1), LOT.jpeg(2));

  private static final String FIRST_SPACE = "'[[100,30],[280,30],[280,330],[100,330]]'";
  private static final String TAKEN =
      "SELECT OCCUPIED(frame, %s) AS taken FROM READING".formatted(FIRST_SPACE);
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");

  @TempDir Path folder;
  private CameraFixture rig;

  @BeforeEach
  void start() throws IOException {
    rig = new CameraFixture(folder);
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void aFoldersFramesAreTakenOnceAndInOrderAndABrokenOneIsCounted() throws IOException {
    save("z.jpg", FRAMES.get(0), NOON);
    save("day/y.JPEG", FRAMES.get(1), NOON.plusSeconds(1));
    save("x.jpg", Arrays.copyOf(FRAMES.get(0), 9_000), NOON.plusSeconds(2));
    save("notes.txt", new byte[9], NOON);
    rig.install("SELECT MOTION(frame, %s) AS moved, camera FROM READING".formatted(FIRST_SPACE));
    rig.camera("folder: frames, every: 10 ms");

    eventually().until(() -> rig.fault("camera c (frames)") != null);
    assertThat(rig.fault("camera c (frames)")).isEqualTo("x.jpg: The picture is cut short.");
    save("z.jpg", FRAMES.get(2), NOON.plusSeconds(3));
    eventually().until(this::filesDone, done -> done.contains("z.jpg " + FRAMES.get(2).length));

    assertThat(rig.values("moved")).containsExactly(null, false, true);
    assertThat(rig.results)
        .extracting(Reading::time)
        .containsExactly(NOON, NOON.plusSeconds(1), NOON.plusSeconds(3));
    assertThat(rig.figure("camera.broken")).isEqualTo(1);
    assertThat(rig.fault("camera c (frames)")).isNull();

    // After a restart with no hub, the task is still there and only the new frame is taken.
    rig.close();
    rig = new CameraFixture(folder);
    save("w.jpg", FRAMES.get(0), NOON.plusSeconds(4));
    rig.camera("folder: frames, every: 10 ms");
    eventually().until(() -> !rig.results.isEmpty());
    assertThat(rig.results).extracting(Reading::time).containsExactly(NOON.plusSeconds(4));
  }

  @ParameterizedTest
  @CsvSource({"Camera, c, 2", "T, c, 2", "T, another, 0", "Other, c, 0"})
  void aPurgeOfTheCameraDeletesItsFramesAndKeepsOlderOnesOut(String type, String id, int firstKept)
      throws IOException {
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    CameraFrameProcessor camera =
        rig.install(TAKEN).camera("folder: frames, archive: {size: 10 MB}");
    camera.process("before", start, FRAMES.get(0));
    camera.process("after", start.plusSeconds(2), FRAMES.get(2));

    String hash = AgentPurgeNotice.hash(new SubjectId(type, id));
    rig.purges.apply(List.of(new AgentPurgeNotice(1, hash, start.plusSeconds(1))));
    camera.process("late", start.plusMillis(500), FRAMES.get(1));

    assertThat(camera.archive().orElseThrow().after(Instant.EPOCH))
        .contains(start.plusSeconds(firstKept));
    try (Stream<Path> files = Files.list(folder.resolve("data/frames/c"))) {
      assertThat(files).hasSize(3 - firstKept);
    }
  }

  @Test
  void eachRegionIsASubjectAndOneOutsideThePictureIsNeverFree() throws IOException {
    Files.writeString(
        folder.resolve("spaces.json"),
        """
        [{"id": 1, "polygon": [[100,30],[280,30],[280,330],[100,330]], "row": "a"},
         {"id": "2", "polygon": [[280,30],[460,30],[460,330],[280,330]]},
         {"id": "far", "polygon": [[2000,30],[2100,30],[2100,330]]}]""");
    rig.install("SELECT *, OCCUPIED(frame, region) AS taken FROM READING");
    rig.camera("folder: ., regions: spaces.json, values: {row: b, location: {lat: 1, lon: 2}}")
        .process("it", NOON, FRAMES.get(0));

    assertThat(rig.results).extracting(Reading::subject).containsExactly("1", "2", "far");
    assertThat(rig.results.get(0).values().map())
        .isEqualTo(Map.of("row", "a", "location", new Point(1, 2), "camera", "c", "taken", true));
    assertThat(rig.values("taken")).containsExactly(true, false, null);
    assertThat(rig.fault("camera c (regions)")).contains("outside the picture of 1280 x 720");
  }

  @Test
  void aBrokenTaskStopsNoOtherAndNoneSendsAFrame() {
    rig.install("SELECT nonsense(", "SELECT frame FROM READING", TAKEN);
    CameraFrameProcessor camera = rig.camera("folder: .");
    camera.process("it", NOON, FRAMES.get(0));

    assertThat(rig.results)
        .extracting(each -> each.values().map())
        .containsExactly(Map.of("taken", true));
    assertThat(rig.figure("tasks.broken")).isEqualTo(2);
    assertThat(rig.fault("task t1")).contains("frames stay on their agent");

    rig.install("SELECT 7 AS seven FROM READING");
    camera.process("it", NOON.plusSeconds(1), FRAMES.get(0));

    assertThat(rig.values("seven")).containsExactly(null, 7L);
    assertThat(rig.fault("task t1")).isNull();
  }

  @Test
  void aTaskAlsoRunsOnPlainReadings() {
    rig.install("SELECT celsius * 1.8 + 32 AS f FROM READING WHERE celsius > 30", TAKEN);

    rig.pipeline.accept(OutboxBatch.of("in", List.of(warmth("a", 20), warmth("b", 40))));

    assertThat(rig.results)
        .extracting(each -> each.subject() + each.values().map())
        .containsExactly("b{f=104}");
  }

  @Test
  void snapshotsAreFetchedWithTheirPasswordAndOutliveAFailure() {
    AtomicInteger calls = new AtomicInteger();
    rig.server
        .createContext(
            "/still",
            call -> {
              switch (calls.incrementAndGet()) {
                case 1 -> answer(call, 500, new byte[1]);
                case 2 -> answer(call, 200, "<html>".getBytes(US_ASCII));
                default -> answer(call, 200, FRAMES.get(0));
              }
            })
        .setAuthenticator(
            new BasicAuthenticator("camera") {
              @Override
              public boolean checkCredentials(String user, String password) {
                return user.equals("admin") && password.equals("p@ss:word");
              }
            });
    rig.install(TAKEN);
    rig.camera("snapshot: 'http://admin:p%40ss:word@" + rig.host() + "/still', every: 50 ms");

    eventually().until(() -> !rig.results.isEmpty());

    assertThat(rig.values("taken")).containsOnly(true);
    // A newer frame may have replaced the HTML page before it was decoded.
    assertThat(rig.figure("camera.broken") + rig.figure("camera.skipped")).isPositive();
  }

  @Test
  void aRefusalIsReportedWithoutThePassword() {
    rig.server.createContext("/still", call -> answer(call, 302, new byte[1]));
    rig.camera("snapshot: 'http://admin:secret@" + rig.host() + "/still'");

    assertThat(eventually().until(() -> rig.fault("camera c (connection)"), text -> text != null))
        .isEqualTo("The camera answered 302. Redirects are not followed: give the final address.");
  }

  @Test
  void anOverloadedAgentSkipsFramesSaysSoAndCatchesUp() {
    CompletableFuture<OutputStream> viewer = new CompletableFuture<>();
    rig.server.createContext(
        "/stream",
        call -> {
          call.getResponseHeaders().add("Content-Type", "multipart/x-mixed-replace; boundary=b");
          call.sendResponseHeaders(200, 0);
          viewer.complete(call.getResponseBody());
        });
    CompletableFuture<Void> relief = new CompletableFuture<>();
    rig.pipeline.add(
        PipelineStage.Position.WATCHDOGS,
        (source, parcel) -> relief.thenApply(none -> parcel).join());
    rig.install(TAKEN);
    rig.camera("mjpeg: 'http://" + rig.host() + "/stream', every: 10 ms");

    try {
      eventually().until(viewer::isDone);
      eventually().until(() -> play(viewer.join(), 0) && rig.figure("camera.skipped") >= 3);
      assertThat(rig.fault("camera c (load)")).startsWith("Frames are skipped");
      assertThat(rig.figure("camera.frames")).isZero();
    } finally {
      relief.complete(null);
    }
    eventually().until(() -> play(viewer.join(), 2) && rig.values("taken").contains(false));
    assertThat(rig.figure("camera.broken")).isZero();
  }

  @Test
  void aVideoIsPlayedThroughFfmpeg() throws IOException, InterruptedException {
    save("0.jpg", FRAMES.get(0), NOON);
    save("1.jpg", FRAMES.get(2), NOON);
    ffmpeg("-framerate", "4", "-i", "frames/%d.jpg", "-c:v", "mpeg4", "-q:v", "2", "lot.avi");
    rig.install(TAKEN);
    // Played by hand, since a busy machine would rightly skip frames.
    CameraFrameProcessor camera = rig.camera("folder: nowhere");
    AtomicInteger second = new AtomicInteger();
    new FfmpegCameraFeed("lot.avi", folder::resolve, Duration.ofMillis(250))
        .run(bytes -> camera.process("it", NOON.plusSeconds(second.incrementAndGet()), bytes));

    assertThat(rig.values("taken")).containsExactly(true, false);
  }

  @Test
  void ffmpegsFailureIsReportedWithoutTheAddress() throws InterruptedException {
    ffmpeg("-version");
    rig.camera("video: 'http://admin:secret@" + rig.host() + "/none?token=secret'");

    assertThat(eventually().until(() -> rig.fault("camera c (connection)"), text -> text != null))
        .contains("ffmpeg ended with status", "404")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      value = {
        "every: 1s ¦ Camera 'c': Give exactly one of folder, snapshot, mjpeg and video.",
        "folder: a, video: b ¦ Give exactly one",
        "folder: a, every: 0s ¦ 'every' must be at least 10 ms.",
        "snapshot: ftp ¦ must be an http or https URL",
        "folder: a, archive: {size: much} ¦ 'much' is not a size.",
        "folder: a, regions: none.json ¦ There is no file",
        "folder: a, region: b ¦ 'region'"
      })
  void aBadSettingIsExplained(String settings, String message) {
    assertThatThrownBy(() -> rig.camera(settings)).hasMessageContaining(message);
  }

  private List<String> filesDone() {
    return rig.store.list("SELECT name || ' ' || size FROM camera_files", row -> row.getString(1));
  }

  /** The file appears whole, with its time. */
  private void save(String name, byte[] bytes, Instant time) throws IOException {
    Path file = folder.resolve("frames").resolve(name);
    Files.createDirectories(file.getParent());
    Path draft =
        Files.setLastModifiedTime(Files.write(folder.resolve("draft"), bytes), FileTime.from(time));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private void ffmpeg(String... arguments) throws InterruptedException {
    ProcessBuilder command = new ProcessBuilder("ffmpeg", "-nostdin", "-loglevel", "error");
    command.command().addAll(List.of(arguments));
    command.directory(folder.toFile()).redirectErrorStream(true);
    try {
      assertThat(command.redirectOutput(folder.resolve("log").toFile()).start().waitFor()).isZero();
    } catch (IOException e) {
      abort("ffmpeg is not installed");
    }
  }

  private static boolean play(OutputStream stream, int frame) throws IOException {
    stream.write("--b\r\nContent-Type: image/jpeg\r\n\r\n".getBytes(US_ASCII));
    stream.write(FRAMES.get(frame));
    stream.flush();
    return true;
  }

  private static void answer(HttpExchange call, int status, byte[] body) throws IOException {
    call.sendResponseHeaders(status, body.length);
    call.getResponseBody().write(body);
    call.close();
  }

  private static Reading warmth(String subject, long celsius) {
    return new Reading(subject, NOON, celsius, new ItemValues(Map.of("celsius", celsius)));
  }
}
