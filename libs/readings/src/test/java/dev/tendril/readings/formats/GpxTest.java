package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tendril.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GpxTest {
  private static final String TIME = "<time>2021-03-14T08:00:00Z</time>";
  private static final String START = "a 2021-03-14T08:00:00Z {'location':{'lat':60.1,'lon':24.9}";

  private static String point(String inside) {
    return "<trkpt lat='60.1' lon='24.9'>" + inside + "</trkpt>";
  }

  private static String track(String points) {
    return "<gpx><trk><name>Run</name><trkseg>" + points + "</trkseg></trk></gpx>";
  }

  private static DecodeResult decode(String body) {
    return DecodeResult.of(UploadFormat.GPX, "subject=a", body);
  }

  static Stream<Arguments> points() {
    return Stream.of(
        arguments("<ele> -3,5 </ele>", ",'altitude':-3.5"),
        arguments("<ele/><speed>NaN</speed><course>-1</course>", ""),
        arguments("<course>90</course><speed>2.5</speed>", ",'course':90,'speed':2.5"),
        arguments("<atemp>21,5</atemp><cad>080</cad>", ",'temperature':21.5,'cadence':80"),
        arguments("<ele>−3.5</ele>", ",'altitude':-3.5"),
        arguments("<fix>2d</fix><sat>3</sat>", ",'fix':'2d','satellites':3"),
        arguments(
            "<name><![CDATA[007]]></name><cmt>a &amp; b</cmt>", ",'name':'007','cmt':'a & b'"),
        arguments("<link href='x'><text>y</text></link><code>12</code>", ",'code':'12'"),
        arguments(
            "<extensions><power>70</power><t:TrackPointExtension><t:hr>91</t:hr><t:cad>29</t:cad>"
                + "<t:atemp>-2.0</t:atemp></t:TrackPointExtension></extensions>",
            ",'power':70,'heartRate':91,'cadence':29,'temperature':-2.0"),
        arguments(
            "<extensions><hAcc>1.8</hAcc><vAcc>1.2</vAcc></extensions>",
            ",'accuracy':1.8,'verticalAccuracy':1.2"),
        arguments(
            "<extensions><tendril:values>{\"speed\":-1,\"hr\":[\"&lt;\"]}</tendril:values></extensions>",
            ",'speed':-1,'hr':['<']"));
  }

  @ParameterizedTest
  @MethodSource("points")
  void whatAPointHoldsBecomesItems(String inside, String items) {
    assertThat(decode(track(point(TIME + inside))).quoted()).containsExactly(START + items + "}");
  }

  static Stream<String> savings() {
    String clean = track(point(TIME));
    return Stream.of(
        "\uFEFF" + clean,
        "\r\n  <?xml version='1.0' encoding='UTF-8'?>\r\n" + clean + "\r\n",
        "<!DOCTYPE gpx><?xml-stylesheet href='a'?><!-- note -->" + clean,
        clean.replaceAll("<(/?)", "<$1g:"),
        clean.replace("<trk>", "<wpt lat='1' lon='2'>" + TIME + "</wpt><trk>"),
        clean.replace("08:00:00Z", "10:00:00.000+02:00\n"),
        clean.replace("60.1", " 60,1"));
  }

  @ParameterizedTest
  @MethodSource("savings")
  void otherSavingsGiveTheSameReading(String body) {
    assertThat(decode(body).quoted()).containsExactly(START + "}");
  }

  @Test
  void theFileStatesItsOwnEncoding() {
    String file = "<?xml version='1.0' encoding='%s'?>" + track(point(TIME + "<name>Töölö</name>"));
    for (var charset : List.of(ISO_8859_1, UTF_16)) {
      byte[] bytes = file.formatted(charset).getBytes(charset);
      assertThat(DecodeResult.of(UploadFormat.AUTO, "subject=a", bytes, null).quoted())
          .containsExactly(START + ",'name':'Töölö'}");
    }
  }

  @Test
  void aBadPointCostsOnlyItself() {
    String points =
        String.join(
            "\n",
            point(""),
            point(TIME + "<ele>high</ele>"),
            "<trkpt lon='2'>" + TIME + "</trkpt>",
            point(TIME).replace("60.1", "95"),
            point(TIME));

    assertThat(decode("\n" + track(points)).quoted())
        .containsExactly(
            START + "}",
            "2: The point has no time.",
            "3: Item 'altitude' must be a number, but is 'high'.",
            "4: The point has no latitude.",
            "5: Latitude 95.0 is outside -90 to 90.");
  }

  @Test
  void onlyAnExportNamesItsSubjects() {
    String export = track(point(TIME)).replace("<gpx>", "<gpx creator='Tendril'>");

    assertThat(DecodeResult.of(UploadFormat.GPX, "", export).lines().get(0)).startsWith("Run ");
    assertThat(decode(export).lines().get(0)).startsWith("a ");
    assertThatThrownBy(() -> DecodeResult.of(UploadFormat.GPX, "", track(point(TIME))))
        .hasMessageContaining("subject=ID");
  }

  static Stream<Arguments> faults() {
    String names =
        IntStream.range(0, 3_000).mapToObj("<n%d/>"::formatted).collect(Collectors.joining());
    return Stream.of(
        arguments(" ", "empty"),
        arguments("<kml/>", "its root is <kml>"),
        arguments("<gpx><wpt lat='1' lon='2'/></gpx>", "no track"),
        arguments("<gpx><trk><trkseg>\n" + point(TIME) + "\n<trkpt la", "cut short at line 3"),
        arguments(track("\n<trkpt></trk>"), "malformed at line 2"),
        arguments(track("") + "<gpx/>", "malformed"),
        arguments(track(point(TIME.replace("Z", ""))), "has no zone"),
        arguments(track(point("<a>".repeat(100_000))), "deeper than 32"),
        arguments(
            track(point(("<a>" + "x".repeat(999) + "</a>").repeat(8_100))),
            "longer than 8,000,000"),
        arguments("<gpx><!--" + "x".repeat(8_100_000), "longer than 8,000,000"),
        arguments(track(names), "2000 different names"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void aFaultOfTheWholeFileIsRefusedWithItsCause(String body, String cause) {
    assertThatThrownBy(() -> decode(body))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void noEntityIsResolved(@TempDir Path folder) throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "hidden");
    Path dtd = Files.writeString(folder.resolve("dtd"), "<!ENTITY e 'hidden'>");
    String user = track(point(TIME + "<name>&e;</name>"));
    String own = "<!DOCTYPE gpx [<!ENTITY e SYSTEM '%s'>]>".formatted(secret.toUri());
    String outside = "<!DOCTYPE gpx SYSTEM '%s'>".formatted(dtd.toUri());

    for (String start : List.of(own, outside, "<!--" + " ".repeat(70_000) + "-->" + own)) {
      assertThatThrownBy(() -> decode(start + user))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("entit");
    }
  }
}
