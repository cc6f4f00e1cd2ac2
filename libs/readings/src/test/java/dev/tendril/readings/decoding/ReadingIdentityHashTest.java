package dev.tendril.readings.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The expected hashes are those that version 0.1.0 stored. */
class ReadingIdentityHashTest {
  private final ReadingIdentityHash hash = new ReadingIdentityHash("vans");

  @Test
  void aReadingsHashDoesNotDependOnTheReadingsBeforeIt() {
    assertThat(of("{}")).isEqualTo(-4560562276982629687L);
    assertThat(of("{'Speed':5.0,'at':{'lat':1,'lon':-2.5},'on':true}"))
        .isEqualTo(-7842850889552570432L);
    assertThat(of("{'Speed':1e300,'at':'Åland','on':false}")).isEqualTo(-209925621758249694L);
    assertThat(of("{'on':true,'AT':{'lat':1,'lon':-2.5},'speed':5}"))
        .isEqualTo(-7842850889552570432L);
    assertThat(of("{'b':[null,1,{'z':0.5,'A':''}],'a':-0.0}")).isEqualTo(2726785951761466289L);
    assertThat(of("{'note':'" + "long ".repeat(100) + "'}")).isEqualTo(-6867775503166031377L);
    assertThat(of("{}")).isEqualTo(-4560562276982629687L);
  }

  @Test
  void aTrackingAppsFixKeepsItsId() {
    Map<String, Object> fix = Map.of("location", Map.of("lat", 1.5, "lon", 2L), "Alarm", "sos");

    assertThat(ReadingIdentityHash.idOf(fix)).isEqualTo("d2b97e6f70fd76e1");
  }

  private long of(String json) {
    return hash.ofValues(JsonMappers.TEXT.readValue(json.replace('\'', '"'), ItemValues.class));
  }
}
