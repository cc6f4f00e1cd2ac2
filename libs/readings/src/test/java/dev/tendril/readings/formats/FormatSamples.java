package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.SmileMessageCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/** Two readings in each format, and the means to damage them. */
final class FormatSamples {
  private static final String READING =
      """
      {"subject":"é","time":"2021-03-14T08:00:00+02:00","id":"r","values":{"weight":1.5e2,\
      "location":{"lat":60.1,"lon":24.9},"due":"14 Mar 2021 8:00 PM","extra":[{"a":null}]}}""";
  private static final String MESSAGE =
      """
      {"_type":"location","topic":"owntracks/é/phone","lat":60.1,"lon":24.9,"tst":1615708800,\
      "vel":36,"batt":80,"bs":2,"inregions":["home"]}""";
  private static final String[] SPLINTERS =
      ("\"|,|;|\n|\r|\t|{|}|[|]|:|\\|\\u0000|\\ud800|\0|'|-|.|e999|null|/|99999999999999999999|"
              + "lat|time|id| |T|Z|+|\uFEFF|😀|<|>|&|&#0;|<!DOCTYPE a [|<![CDATA[|<?|=|%|[]|{}|NaN")
          .split("\\|");

  private FormatSamples() {}

  static String of(UploadFormat format) {
    return switch (format) {
      case JSON -> "[" + READING + ",\n" + READING + "]";
      case NDJSON, AUTO -> READING + "\n" + READING + "\n";
      case CSV ->
          """
          id,time,lat,lon,weight,due,home,other
          é,14/03/2021 08:00,60.1,24.9,"1,234.5",1615708800,"1.5, 2.5","{""a"":1}"
          é,04/03/2021 08:00,60.1,24.9,2,20210314T0800Z,POINT (1 2),'=x
          """;
      case GPX ->
          """
          <?xml version="1.0"?><gpx creator="Tendril"><trk><name>é</name><trkseg>
          <trkpt lat="60.1" lon="24.9"><ele>3.5</ele><time>2021-03-14T08:00:00Z</time></trkpt>
          <trkpt lat="60.2" lon="24.8"><time>2021-03-14T08:00:01Z</time><extensions>
          <x:hr>90</x:hr><t:values>{"weight":2}</t:values></extensions></trkpt>
          </trkseg></trk></gpx>
          """;
      case GEOJSON ->
          """
          {"features":[{"geometry":{"type":"Point","coordinates":[24.9,60.1,3]},
          "properties":{"subject":"é","time":"2021-03-14T08:00:00Z","weight":2}},
          {"id":"é","geometry":{"type":"MultiLineString","coordinates":[[[24.9,60.1]]]},
          "properties":{"coordinateProperties":{"times":[[1615708800]],"heart":[[90]]}}}]}
          """;
      case GOOGLE ->
          """
          {"locations":[{"latitudeE7":601000000,"longitudeE7":249000000,"accuracy":9,
          "timestampMs":"1615708800000","source":"é"}],
          "semanticSegments":[{"startTime":"2021-03-14T08:00:00+02:00","timelinePath":[
          {"point":"geo:60.1,24.9","durationMinutesOffsetFromStartTime":"2"}]}]}
          """;
      case REC -> ("2021-03-14T08:00:00Z\t*     \t" + MESSAGE + "\n").repeat(2);
      case OWNTRACKS -> "[" + MESSAGE + ",\n" + MESSAGE + "]";
      case POINTS ->
          """
          {"points":[{"id":"é","lat":60.1,"lon":24.9,"time":"2021-03-14T08:00:00Z","weight":2},
          {"device":"é","Latitude":"60.2","Longitude":24.8,"timestamp":1615708801,"open":true}]}
          """;
      case OVERLAND ->
          """
          {"locations":[{"geometry":{"coordinates":[24.9,60.1]},"properties":{"device_id":"é",
          "timestamp":"2021-03-14T08:00:00-0700","battery_level":0.8,"motion":["walking"]}}],
          "current":{"geometry":{"coordinates":[24.8,60.2]},"properties":{"device_id":"é",
          "timestamp":"2021-03-14T18:00:00Z","speed":-1}}}
          """;
    };
  }

  /** The options that the sample needs. */
  static String options(UploadFormat format) {
    return "zone=Europe/Helsinki" + (format == UploadFormat.GOOGLE ? "&subject=a" : "");
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  static String spliced(String sample, Random random) {
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      text.replace(at, at + random.nextInt(4), SPLINTERS[random.nextInt(SPLINTERS.length)]);
    }
    return text.toString();
  }

  static byte[] damaged(String sample, Random random) throws IOException {
    String text = spliced(sample, random);
    if (random.nextInt(10) > 0) {
      return text.getBytes(UTF_8);
    }
    byte[] zipped = gzip(text);
    zipped[random.nextInt(zipped.length)] ^= (byte) random.nextInt(256);
    return zipped;
  }

  static void assertCanBeQueued(DecodeResult decoded) {
    Batch.Part part =
        new Batch.Part("r", 0, DecodeResult.NOW, 0, decoded.readings, 0, decoded.rejected, null);
    byte[] message =
        SmileMessageCodec.SMILE.writeValueAsBytes(
            new Batch(new Shard("s", 0), "Van", List.of(part), null));
    assertThat(SmileMessageCodec.SMILE.readValue(message, Batch.class).parts().get(0).rejected())
        .isEqualTo(decoded.rejected)
        .map(each -> each.message() + each.subject() + each.raw())
        .allMatch(text -> NameRules.storable(text).equals(text));
  }
}
