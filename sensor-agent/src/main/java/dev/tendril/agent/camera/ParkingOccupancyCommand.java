package dev.tendril.agent.camera;

import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.vision.DecodedImage;
import dev.tendril.vision.parking.ParkingOccupancyDetector;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints which parking spaces are taken. A broken image is skipped and makes the exit code 1. */
@Command(
    name = "occupancy",
    description = "Say which parking spaces are taken in pictures. It needs no hub.")
public final class ParkingOccupancyCommand implements Callable<Integer> {
  record OutputLine(String frame, Object id, @Nullable Boolean occupied) {}

  @Option(
      names = "--regions",
      required = true,
      paramLabel = "FILE",
      description = "The spaces, in pixels: [{\"id\": \"a\", \"polygon\": [[x, y], ...]}, ...].")
  Path regions = Path.of("");

  @Parameters(arity = "1..*", paramLabel = "FRAME", description = "JPEG or PNG files.")
  @Nullable List<String> frames;

  private int status;

  @Override
  public Integer call() {
    List<NamedImageRegion> spaces = NamedImageRegion.read(regions);
    ParkingOccupancyDetector detector = ParkingOccupancyDetector.shipped();
    for (String frame : frames == null ? List.<String>of() : frames) {
      DecodedImage picture;
      try {
        picture = DecodedImage.decode(CameraImageReader.read(Path.of(frame)));
      } catch (BadInputException e) {
        complain(frame, e);
        continue;
      }
      for (NamedImageRegion space : spaces) {
        Boolean occupied = null;
        try {
          occupied = detector.occupied(picture, space.region());
        } catch (BadInputException e) {
          complain(frame + ", region " + space.id(), e);
        }
        System.out.writeBytes(
            JsonMappers.TEXT.writeValueAsBytes(new OutputLine(frame, space.id(), occupied)));
        System.out.println();
      }
    }
    return status;
  }

  private void complain(String about, BadInputException cause) {
    System.err.println("tendril: " + about + ": " + cause.getMessage());
    status = 1;
  }
}
