package dev.tendril.readings.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tendril.model.BadInputException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** JSON and NDJSON. The samples use ' for ". */
class JsonReadingDecoderTest {
  private static final String GOOD = with("{'x':1}");

  private static String with(String values) {
    return "{'subject':'a','time':'2021-03-14T08:00:00Z','values':" + values + "}";
  }

  private static DecodeResult decode(UploadFormat format, String body) {
    return DecodeResult.of(format, "", body.replace('\'', '"'));
  }

  private static long identity(String reading) {
    return decode(UploadFormat.JSON, reading).readings.get(0).identity();
  }

  private static String items(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "'" + prefix + i + "':1")
        .collect(Collectors.joining(",", "{", "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'x':1,'gone':null,'y':[1,null]}             | {'x':1,'y':[1,null]}
          {'CODE':7,'weight':'2.5','open':0}           | {'CODE':'7','weight':2.5,'open':false}
          {'due':1615708800}                           | {'due':'2021-03-14T08:00:00Z'}
          {'location':{'longitude':2,'latitude':'1'}}  | {'location':{'lat':1.0,'lon':2.0}}
          {'location':'1, 2'}                          | {'location':{'lat':1.0,'lon':2.0}}
          """)
  void valuesTakeTheirKinds(String sent, String stored) {
    assertThat(decode(UploadFormat.JSON, with(sent)).lines())
        .containsExactly("a 2021-03-14T08:00:00Z " + stored.replace('\'', '"'));
  }

  static Stream<Arguments> badReadings() {
    return Stream.of(
        arguments("7", "must be an object"),
        arguments("{'subject':'a'}", "needs values"),
        arguments("{'subject':'a','lat':1}", "'lat' is not a field"),
        arguments("{'values':{}}", "has no subject"),
        arguments("{'subject':{},'values':{}}", "text or a whole number"),
        arguments(with("{'location':{'lat':95,'lon':0}}"), "Latitude 95.0"),
        arguments(with("{'location':{'lat':1,'lon':2,'alt':3}}"), "just the members lat and lon"),
        arguments(with("{'location':[2,1]}"), "just the members lat and lon"),
        arguments(with("{'x':NaN}"), "not a finite number"),
        arguments(with("{'x':['\\u0000']}"), "NUL"),
        arguments(with("{'x':'\\ud800'}"), "surrogate"),
        arguments(with("{'x':1,'X':2}"), "given twice"),
        arguments(with(items("i", 2_001)), "the most is 2000"),
        arguments(with("{'x':'" + "a".repeat(999_993) + "'}"), "longer than 1,000,000"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badReadings")
  void aBadReadingIsRejectedWithItsLineAndItsNeighboursAreKept(String bad, String cause) {
    for (DecodeResult decoded :
        new DecodeResult[] {
          decode(UploadFormat.JSON, "[" + GOOD + ",\n\n" + bad + ",\n" + GOOD + "]"),
          decode(UploadFormat.NDJSON, GOOD + "\r\n\r\n" + bad + "\r" + GOOD)
        }) {
      assertThat(decoded.readings).hasSize(2);
      assertThat(decoded.lines().get(2)).startsWith("3: ").contains(cause);
    }
  }

  @Test
  void aRejectionInAnArrayOnOneLineCountsTheReadings() {
    assertThat(decode(UploadFormat.JSON, "[" + GOOD + ",7]").lines().get(1))
        .startsWith("1: Reading 2: ");
  }

  @Test
  void aMalformedLineOfNdjsonCostsOnlyItself() {
    DecodeResult decoded =
        decode(UploadFormat.NDJSON, "{'subject':\n" + GOOD + "\n" + GOOD + GOOD + "\n");
    assertThat(decoded.readings).hasSize(1);
    assertThat(decoded.rejected).map(each -> each.line()).containsExactly(1L, 3L);
  }

  static Stream<Arguments> faults() {
    String deep = with("{'x':" + "[".repeat(100_000));
    String large = with("{'x':[" + ("'" + "a".repeat(999) + "',").repeat(8_000) + "1]}");
    return Stream.of(
        arguments(UploadFormat.JSON, " ", "empty"),
        arguments(UploadFormat.JSON, "'text'", "bare value"),
        arguments(UploadFormat.JSON, "[" + GOOD + ",\n{'subject'", "cut short at line 2"),
        arguments(UploadFormat.JSON, "[" + GOOD + ",\n{'subject'}]", "malformed at line 2"),
        arguments(UploadFormat.JSON, GOOD + "\n" + GOOD, "application/x-ndjson"),
        arguments(UploadFormat.JSON, with("{'x':1,'x':2}"), "'x' is given twice"),
        arguments(UploadFormat.JSON, GOOD.replace("Z", ""), "has no zone"),
        arguments(UploadFormat.JSON, deep, "deeper than 32"),
        arguments(UploadFormat.JSON, large, "longer than 8,000,000"),
        arguments(UploadFormat.NDJSON, "\n", "empty"),
        arguments(UploadFormat.NDJSON, "{\n'subject':'a'\n}", "Line 1 is not a reading"),
        arguments(UploadFormat.NDJSON, deep, "deeper than 32"),
        arguments(UploadFormat.NDJSON, large, "longer than 8,000,000"));
  }

  @ParameterizedTest(name = "{0}: {2}")
  @MethodSource("faults")
  void aFaultOfTheWholeBodyIsRefusedWithItsCause(UploadFormat format, String body, String cause) {
    assertThatThrownBy(() -> decode(format, body))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aTypeHasRoomForOnlySoManyNames() {
    String body =
        String.join("\n", with(items("a", 1_000)), with(items("b", 1_000)), with(items("c", 900)));
    DecodeResult decoded = decode(UploadFormat.NDJSON, body);
    assertThat(decoded.readings).hasSize(2);
    assertThat(decoded.lines().get(2)).startsWith("3: ").contains("type Van may have 2000");
  }

  @Test
  void identityIgnoresOrderLetterCaseAndTheSpellingOfNumbers() {
    long identity = identity(with("{'x':1,'y':{'a':2,'b':[0.0]}}"));
    assertThat(identity(with("{'Y':{'b':[-0.0],'a':2.0},'x':1e0}"))).isEqualTo(identity);
    assertThat(identity(with("{'x':'1','y':{'a':2,'b':[0.0]}}"))).isNotEqualTo(identity);
    assertThat(identity(with("{'x':9007199254740993}")))
        .isNotEqualTo(identity(with("{'x':9007199254740992}")));
  }

  @Test
  void identityIsAStoredFormat() {
    assertThat(identity(with("{'x':1.5,'t':'é','b':true,'l':[1,null],'p':{'lat':1,'lon':2}}")))
        .isEqualTo(-7564367994909945528L);
    assertThat(identity(with("{},'id':'r1'"))).isEqualTo(8835730593409377933L);
  }

  @Test
  void theClientsIdStandsForTheValuesButAnExportsIdDoesNot() {
    assertThat(identity(with("{'x':1},'id':'r1'"))).isEqualTo(identity(with("{'x':2},'id':'r1'")));
    assertThat(identity(with("{'x':1},'id':'r2'"))).isNotEqualTo(identity(GOOD));
    assertThat(identity(with("{'x':1},'id':'r2','source':'vans'"))).isEqualTo(identity(GOOD));
  }

  @Test
  void readingsWithoutATimeAreStampedAndNeverDuplicates() {
    DecodeResult decoded =
        decode(UploadFormat.NDJSON, "{'subject':'a','values':{'x':1}}\n".repeat(2));
    assertThat(decoded.readings)
        .map(each -> each.time())
        .containsExactly(DecodeResult.NOW, DecodeResult.NOW);
    assertThat(decoded.identities()).doesNotHaveDuplicates();
  }
}
