package dev.tendril.readings.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tendril.model.BadInputException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CsvDecoderTest {
  private static final String T = "2021-03-14T08:00:00Z";
  private static final String CLEAN =
      """
      id,time,lat,lon,speed,name
      a,2021-03-04T08:00:00Z,60.17,24.94,1234.5,Café
      b,2021-03-14T09:00:00Z,60.171,-24.941,2,
      """;

  private static DecodeResult csv(String query, String body) {
    return DecodeResult.of(UploadFormat.CSV, query, body);
  }

  @Test
  void aRowIsAReadingAndABlankCellIsNoItem() {
    assertThat(csv("", CLEAN).lines())
        .containsExactly(
            "a 2021-03-04T08:00:00Z {\"location\":{\"lat\":60.17,\"lon\":24.94},\"speed\":1234.5,\"name\":\"Café\"}",
            "b 2021-03-14T09:00:00Z {\"location\":{\"lat\":60.171,\"lon\":-24.941},\"speed\":2}");
  }

  static Stream<Arguments> resavings() {
    String semicolons = CLEAN.replace(',', ';');
    String german = semicolons.replace('.', ',');
    return Stream.of(
        argumentSet("semicolons", semicolons),
        argumentSet("tabs", CLEAN.replace(',', '\t')),
        argumentSet("quoted, with tabs", CLEAN.replaceAll("[^,\n]+", "\"$0\"").replace(',', '\t')),
        argumentSet("pipes", CLEAN.replace(',', '|')),
        argumentSet("decimal commas", german),
        argumentSet("thousands points", german.replace("1234,5", "1.234,5")),
        argumentSet("thousands spaces", german.replace("1234,5", "1\u00a0234,5")),
        argumentSet("thousands commas", CLEAN.replace("1234.5", "\"1,234.5\"")),
        argumentSet("quoted decimal commas", CLEAN.replaceAll("(-?\\d+)\\.(\\d+)", "\"$1,$2\"")),
        argumentSet("byte-order mark", "\uFEFF" + CLEAN),
        argumentSet("CRLF", CLEAN.replace("\n", "\r\n")),
        argumentSet("CR", CLEAN.replace("\n", "\r")),
        argumentSet("header case", CLEAN.replace("id,time,lat,lon,speed", "ID,Time,LAT,Lon,SPEED")),
        argumentSet("padding", CLEAN.replace(",", " , ").replace("Café", "\"Café\" ")),
        argumentSet("no-break padding", CLEAN.replace(",", "\u00a0,")),
        argumentSet("units", CLEAN.replace("lat,lon", "Latitude (deg),Longitude (°)")),
        argumentSet("sides", CLEAN.replace("60.171", "60.171N").replace("-24.941", "24.941° W")),
        argumentSet("empty rows", CLEAN.replace("\n", "\n\n,,,,,\n  \n")),
        argumentSet("trailing separator", CLEAN.replace("\n", ",\n")),
        argumentSet("title", "Vans, March; north\n\n" + CLEAN),
        argumentSet("padded title", "Vans,,,,,\nDate,2021-04-01,,,,\n" + CLEAN),
        argumentSet("Excel's sep line", "sep=;\n" + german),
        argumentSet("typographic minus", CLEAN.replace("-24", "\u221224")),
        argumentSet("full width", CLEAN.replace("2", "２").replace("1", "１").replace(".", "．")),
        argumentSet("sides first", CLEAN.replace("60.171", "N 60.171").replace("-24.", "W24.")),
        argumentSet("day first", CLEAN.replaceAll("2021-03-(..)T", "$1/03/2021 ")),
        argumentSet("month first", CLEAN.replaceAll("2021-03-(..)T", "3/$1/2021 ")));
  }

  @ParameterizedTest
  @MethodSource("resavings")
  void aResavedFileGivesTheSameReadings(String file) {
    DecodeResult clean = csv("", CLEAN);
    DecodeResult resaved = csv("", file);
    assertThat(String.join("\n", resaved.lines()))
        .isEqualToIgnoringCase(String.join("\n", clean.lines()));
    assertThat(resaved.identities()).isEqualTo(clean.identities());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          other  | 007                  | "007"
          other  | +358401234567        | "+358401234567"
          other  | 12345678901234567890 | "12345678901234567890"
          other  | 1e3                  | 1000.0
          other  | 1e999                | "1e999"
          other  | 10²                  | "10²"
          other  | ００７                  | "００７"
          home   | "−60.1, ２４.9"        | {"lat":-60.1,"lon":24.9}
          other  | NaN                  | "NaN"
          other  | -                    | "-"
          other  | TRUE                 | true
          other  | '=1+1                | "=1+1"
          other  | '-5                  | "-5"
          other  | ''=1                 | "'=1"
          other  | 'tis                 | "'tis"
          other  | [draft]              | "[draft]"
          other  | "[1,2]"              | [1,2]
          code   | 12.50                | "12.50"
          code   | "1,234"              | "1,234"
          weight | 007                  | 7
          open   | Yes                  | true
          due    | 2021-03-14 10:00+02  | "2021-03-14T08:00:00Z"
          home   | "60.1, 24.9"         | {"lat":60.1,"lon":24.9}
          home   | POINT (24.9 60.1)    | {"lat":60.1,"lon":24.9}
          extra  | "{""a"":1}"          | {"a":1}
          """)
  void aCellHasItsDeclaredKindOrLosesNothing(String column, String cell, String json) {
    assertThat(csv("", "id,time," + column + "\na," + T + "," + cell).lines())
        .containsExactly("a " + T + " {\"" + column + "\":" + json + "}");
  }

  static Stream<Arguments> layouts() {
    String point = "\"location\":{\"lat\":1.5,\"lon\":2.5}";
    return Stream.of(
        arguments("subjectColumn=Zone,Day", "zone,day,time\n7,Sat," + T, "7:Sat", ""),
        arguments("subjectColumn=x&subjectColumn=y", "x,y,time\n7,Sat," + T, "7:Sat", ""),
        arguments("timeColumn=date,time&zone=UTC", "id,date,time\na,14.3.2021,8:00", "a", ""),
        arguments("zone=UTC", "id,Time,Date\na,8:00 AM,3/14/21", "a", ""),
        arguments("", "subject,time,time_,lat__\na," + T + ",1,2", "a", "\"time\":1,\"lat_\":2"),
        arguments("zone=Asia/Tokyo", "id,Time (UTC)\na,2021-03-14 08:00", "a", ""),
        arguments(
            "zone=Asia/Tokyo",
            "id,time_utc,due\na,2021-03-14 08:00,2021-03-14 17:00",
            "a",
            "\"due\":\"" + T + "\""),
        arguments("zone=Etc/GMT-2&timeColumn=UTC%2B2", "id,UTC+2\na,2021-03-14 10:00", "a", ""),
        arguments("", "id;time;lat;lon\na;" + T + ";1°30'00\"N;E 2° 30,0′", "a", point),
        arguments("", "id;time;location\na;" + T + ";1,5, 2,5", "a", point),
        arguments("subject=a&time=" + T, "pulse\n61", "a", "\"pulse\":61"),
        arguments("subject=a&subjectColumn=", "id,time\n1," + T, "a", "\"id\":1"),
        arguments("", "id,time,Location\na," + T + ",\"1.5, 2.5\"", "a", point),
        arguments("", "id,time,lat,lng,location\na," + T + ",1.5,2.5,\"1.5, 2.5\"", "a", point),
        arguments("", "id,time,location\na," + T + ",Hall", "a", "\"location\":\"Hall\""),
        arguments(
            "",
            "id,time,lat,lon,location\na," + T + ",1.5,2.5,Hall",
            "a",
            point + ",\"locationText\":\"Hall\""),
        arguments("locationColumn=", "id,time,long\na," + T + ",3", "a", "\"long\":3"),
        arguments("", "subject,time,lat,lon,id,date\na," + T + ",,,4,", "a", "\"id\":4"),
        arguments("", "id,time\n367000140.0," + T, "367000140", ""),
        arguments("", "subject,time,lat,lon\n1.0," + T + ",,", "1.0", ""),
        arguments("", ",id,time\n0,a," + T, "a", "\"column1\":0"),
        arguments("decimal=comma", "id;time;x\na;" + T + ";1.234", "a", "\"x\":1234"),
        arguments("", "id;time;x;y\na;" + T + ";1,234;0,5", "a", "\"x\":1.234,\"y\":0.5"),
        arguments("", "id,time,x,y\na," + T + ",\"3,5\",0.5", "a", "\"x\":\"3,5\",\"y\":0.5"));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void columnsAreFoundOrNamed(String query, String file, String subject, String items) {
    assertThat(csv(query, file).lines()).containsExactly(subject + " " + T + " {" + items + "}");
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments("", "", "empty"),
        arguments("subjectColumn=MMSI", CLEAN, "no 'MMSI' column"),
        arguments("subjectcolumn=id", CLEAN, "not an option"),
        arguments("subject=a", CLEAN, "Both the option subject and column 'id'"),
        arguments("", "time,x\n" + T + ",1", "no subject column"),
        arguments("", "id,x\na,1", "no time column"),
        arguments("", "id,time,lat\na," + T + ",1", "no longitude column"),
        arguments("", "id,time,timestamp\na," + T + "," + T, "'time', 'timestamp'"),
        arguments("", "id,time,x,X\na," + T + ",1,2", "Two columns are named 'X'"),
        arguments("", "id,time,lat,lon,location\na," + T + ",1,2,\"3,4\"", "different locations"),
        arguments("", "id,time\na,2021-03-14 08:00", "has no zone"),
        arguments("zone=UTC", "id,time\na,03/04/2021", "timeFormat=day-first"),
        arguments("zone=UTC", "id,time\na,13/04/2021\na,04/13/2021", "mix two orders"),
        arguments("zone=UTC", "id,time\na,3/4/21\na,4/4/21", "or the year first"),
        arguments("zone=UTC", "id,time\na,3 iv 21\na,4 iv 21", "describe it with timeFormat"),
        arguments("", "id;time;x\na;" + T + ";1.234", "decimal=point"),
        arguments("", CLEAN.replace("Café", "\"Café"), "line 2 has a quote that is not closed"),
        arguments("", CLEAN + "x".repeat(8_100_000), "line 4 is longer than"),
        arguments("", CLEAN + ",".repeat(100_000), "line 4 is longer than"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("faults")
  void aFaultOfTheWholeFileIsRefusedWithItsCause(String query, String file, String cause) {
    assertThatThrownBy(() -> csv(query, file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  static Stream<Arguments> badRows() {
    return Stream.of(
        arguments("b," + T + ",95,2,1,x", "Latitude 95.0 is outside"),
        arguments("b," + T + ",north,2,1,x", "Latitude \"north\" is not a number"),
        arguments("b," + T + ",1°75'N,2,1,x", "is not a number of degrees"),
        arguments("b," + T + ",N1S,2,1,x", "is not a number of degrees"),
        arguments("b," + T + ",1,,1,x", "Longitude \"\" is not a number"),
        arguments("b," + T + ",1,2,n/a,x", "'weight' must be a number"),
        arguments("b," + T + ",1,2,1,x\0", "NUL"),
        arguments("b," + T + ",1,2", "has 4 cells, but the header has 6"),
        arguments("b," + T + ",1,2,1,x,y", "has 7 cells, but the header has 6"),
        arguments("," + T + ",1,2,1,x", "cannot be blank"),
        arguments("3.67E+08," + T + ",1,2,1,x", "rounded by a spreadsheet"),
        arguments("Total,,,,2,", "The time is blank"),
        arguments("b,2026-05-02T12:00:01Z,1,2,1,x", "more than a day ahead"),
        arguments("b,0000-01-01T00:00:00Z,1,2,1,x", "outside the years"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badRows")
  void aBadRowIsRejectedWithItsLineAndItsNeighboursAreKept(String row, String cause) {
    String good = "a," + T + ",1,2,1,\"two\nlines\"";
    DecodeResult decoded =
        csv("", String.join("\n", "id,time,lat,lon,weight,name", good, "", row, good));
    assertThat(decoded.readings).hasSize(2);
    assertThat(decoded.lines().subList(2, 3))
        .singleElement()
        .asString()
        .startsWith("5: ")
        .contains(cause);
  }

  @Test
  void aRejectedRowIsKeptInAFormThatReplaysWithoutTheOptions() {
    DecodeResult decoded = csv("zone=Europe/Helsinki", "id;time;lat;lon\na;14.3.2021 10:00;95,5;2");
    String corrected = decoded.rejected.get(0).raw().replace("95.5", "59.5");
    assertThat(DecodeResult.of(UploadFormat.JSON, "", corrected).lines())
        .isEqualTo(List.of("a " + T + " {\"location\":{\"lat\":59.5,\"lon\":2.0}}"));
  }

  @Test
  void aRejectedRowNamesNoSubjectThatCouldNotExist() {
    assertThat(csv("", CLEAN + ",Total\n" + "x".repeat(201) + ",1\nc,1\n").rejected)
        .map(each -> each.subject())
        .containsExactly(null, null, "c");
  }

  @Test
  void aDottedDateFollowsTheOrderThatTheFileShows() {
    assertThat(csv("zone=UTC", "id,time\na,03.04.2021\nb,03.14.2021").lines())
        .containsExactly("a 2021-03-04T00:00:00Z {}", "b 2021-03-14T00:00:00Z {}");
  }

  @Test
  void aBlankTimeTakesTheOptionButHalfATimeDoesNot() {
    assertThat(csv("time=" + T, "id,time,n\na,,1").lines())
        .containsExactly("a " + T + " {\"n\":1}");
    String halves = "id,day,clock\na,,\nb,2021-03-15,\nc,2021-03-15,09:00Z";
    assertThat(csv("timeColumn=day,clock&time=" + T, halves).lines())
        .containsExactly("a " + T + " {}", "c 2021-03-15T09:00:00Z {}", "3: The time is blank.");
  }
}
