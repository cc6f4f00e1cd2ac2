package dev.tendril.readings.formats;

import static dev.tendril.readings.formats.UploadFormat.GEOJSON;
import static dev.tendril.readings.formats.UploadFormat.GOOGLE;
import static dev.tendril.readings.formats.UploadFormat.OWNTRACKS;
import static dev.tendril.readings.formats.UploadFormat.REC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tendril.model.BadInputException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** GeoJSON and the exports of Google and OwnTracks. In the tables, @ stands for a day and hour. */
class JsonTracksTest {
  private static final String HOUR = "2021-03-14T08:";
  private static final String POINT = "'geometry':{'type':'Point','coordinates':[2,1]}";

  private static DecodeResult decode(UploadFormat format, String query, String body) {
    return DecodeResult.of(format, query, body.replace('\'', '"').replace("@", HOUR));
  }

  static Stream<Arguments> files() {
    return Stream.of(
        arguments(
            GEOJSON,
            """
            {'features':[
            {'geometry':{'coordinates':[2,1,30],'type':'Point'},
             'properties':{'Timestamp':1615708800000,'id':7,'location':'Kamppi','speed':-1}},
            {'geometry':null,'properties':{'subject':'b','time':'@01:00Z','date':'x'}},
            {%s,'properties':null},
            {'geometry':{'type':'GeometryCollection'},'properties':{'time':'@00:00Z'}}
            ],'type':'FeatureCollection'}"""
                .formatted(POINT),
            """
            a @00:00Z {'location':{'lat':1.0,'lon':2.0},'id':7,'locationText':'Kamppi','speed':-1,'altitude':30}
            b @01:00Z {'date':'x'}
            5: The point has no time.
            6: A geometry of type 'GeometryCollection' is not a position. Send points, lines or polygons."""),
        arguments(
            GEOJSON,
            """
            {'type':'Feature','geometry':{'type':'LineString','coordinates':[[2,1,5],[4,3]]},
             'properties':{'name':'Run','time':'@00:00Z',
               'coordinateProperties':{'times':['@00:00Z','@01:00Z'],'heart':[null,90]}}}
            {'geometry':{'type':'MultiLineString','coordinates':[[[2,1]],[[4,3]]]},
             'properties':{'coordTimes':[['@02:00Z'],['@03:00Z']]}}
            {'geometry':{'type':'LineString','coordinates':[[2,1],[4,3]]},
             'properties':{'coordTimes':['@04:00Z']}}""",
            """
            a @00:00Z {'location':{'lat':1.0,'lon':2.0},'altitude':5}
            a @01:00Z {'location':{'lat':3.0,'lon':4.0},'heartRate':90}
            a @02:00Z {'location':{'lat':1.0,'lon':2.0}}
            a @03:00Z {'location':{'lat':3.0,'lon':4.0}}
            6: The line needs a time for each point, in coordinateProperties.times or coordTimes."""),
        arguments(
            GOOGLE,
            """
            {'locations':[
            {'latitudeE7':601700000,'longitudeE7':249400000,'accuracy':20,'velocity':10,'heading':270,
             'altitude':-4,'activity':[{'timestamp':'@09:00Z'}],'timestamp':'@00:00.190Z'},
            {'latitudeE7':3956967296,'longitudeE7':3594967296,'timestampMs':'1615708860000'},
            {'timestamp':'@02:00Z'},
            {'activity':[{'timestamp':'@03:00Z'}],'timestamp':'@03:00Z'}]}""",
            """
            a @00:00.190Z {'location':{'lat':60.17,'lon':24.94},'altitude':-4,'accuracy':20,'speed':10,'course':270}
            a @01:00Z {'location':{'lat':-33.8,'lon':-70.0}}
            5: The point has no latitude.
            1 dropped"""),
        arguments(
            GOOGLE,
            """
            {'rawSignals':[{'wifiScan':{}},{'activityRecord':{'timestamp':'@00:00Z'}},
              {'position':{'LatLng':'1.5°, -2.5°','accuracyMeters':15,'timestamp':'@05:00Z'}}],
             'semanticSegments':[
              {'startTime':'@00:00Z','visit':{'topCandidate':{'placeLocation':{'latLng':'1°, 2°'}}}},
              {'startTime':'@01:00Z','endTime':'@02:00Z',
               'activity':{'start':{'latLng':'1°, 2°'},'end':{'latLng':'3°, 4°'}}},
              {'startTime':'@00:00Z','timelinePath':[{'point':'5°, 6°','time':'@03:00Z'}]}],
             'userLocationProfile':{'frequentPlaces':[{'placeLocation':'7, 8'}]}}""",
            """
            a @05:00Z {'location':{'lat':1.5,'lon':-2.5},'accuracy':15}
            a @00:00Z {'location':{'lat':1.0,'lon':2.0}}
            a @01:00Z {'location':{'lat':1.0,'lon':2.0},'ended':'@02:00Z'}
            a @03:00Z {'location':{'lat':5.0,'lon':6.0}}
            a @02:00Z {'location':{'lat':3.0,'lon':4.0}}
            2 dropped"""),
        arguments(
            GOOGLE,
            """
            [{'endTime':'@09:00Z','startTime':'@00:00Z','visit':{'topCandidate':{'placeLocation':'geo:1,2'}}},
             {'startTime':'@01:00Z','endTime':'@02:00Z','activity':{'start':'geo:1,2','end':'geo:3,4'}},
             {'startTime':'2021-03-14T10:10:00.000+02:00','timelinePath':[
               {'point':'geo:5,6','durationMinutesOffsetFromStartTime':'2'},
               {'point':'geo:7,8','durationMinutesOffsetFromStartTime':'2'}]},
             {'startTime':'@00:00Z','timelineMemory':{}}]""",
            """
            a @00:00Z {'location':{'lat':1.0,'lon':2.0},'ended':'@09:00Z'}
            a @01:00Z {'location':{'lat':1.0,'lon':2.0},'ended':'@02:00Z'}
            a @12:00Z {'location':{'lat':5.0,'lon':6.0}}
            a @12:00Z {'location':{'lat':7.0,'lon':8.0}}
            a @02:00Z {'location':{'lat':3.0,'lon':4.0}}
            1 dropped"""),
        arguments(
            GOOGLE,
            """
            {'timelineObjects':[
             {'placeVisit':{'location':{'latitudeE7':10000000,'longitudeE7':20000000},
                            'duration':{'startTimestampMs':'1615708800000'}}},
             {'activitySegment':{'startLocation':{},'duration':{'endTimestamp':'@02:00Z'},
               'endLocation':{'latitudeE7':50000000,'longitudeE7':60000000},
               'simplifiedRawPath':{'points':[{'latE7':30000000,'lngE7':40000000,'timestamp':'@01:00Z'}]}}}],
             'timelineEdits':[{'rawSignal':{'signal':{'position':{
               'point':{'latE7':70000000,'lngE7':80000000},'accuracyMm':9000,'timestamp':'@03:00Z'}}}}]}""",
            """
            a @00:00Z {'location':{'lat':1.0,'lon':2.0}}
            a @01:00Z {'location':{'lat':3.0,'lon':4.0}}
            a @03:00Z {'location':{'lat':7.0,'lon':8.0},'accuracy':9}
            a @02:00Z {'location':{'lat':5.0,'lon':6.0}}"""),
        arguments(
            REC,
            """
            @09:00Z\t*    \t{'_type':'location','lat':1,'lon':2,'tst':1615708800,'vel':-1,'tid':'x'}
            @09:00Z\t-    \t{'_type':'lwt','tst':'1615708800'}

            @09:00Z  *      {'_type':'location','lat':'3','lon':'4','tst':'1615708860','vel':36}
            @09:00Z\t*    \tnonsense""",
            """
            a @00:00Z {'location':{'lat':1.0,'lon':2.0}}
            a @01:00Z {'location':{'lat':3.0,'lon':4.0},'speed':10}
            5: The line holds no JSON message.
            1 dropped"""),
        arguments(
            OWNTRACKS,
            "{'count':1,'data':[{'_type':'location','lat':1,'lon':2,'tst':1615708800}]}",
            "a @00:00Z {'location':{'lat':1.0,'lon':2.0}}"));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("files")
  void aFileGivesItsPositionsWhetherOrNotItsFormatIsNamed(
      UploadFormat format, String body, String lines) {
    for (UploadFormat named : new UploadFormat[] {format, UploadFormat.AUTO}) {
      assertThat(decode(named, "subject=a", body).quoted())
          .containsExactlyElementsOf(lines.replace("@", HOUR).lines().toList());
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "AUTO")
  void eachFormatIsKnownByItsStart(UploadFormat format) {
    assertThat(UploadFormatDetector.of(FormatSamples.of(format))).isEqualTo(format);
  }

  @Test
  void visitsAndActivitiesKeepTheirNotesButAreKnownByPositionAlone() {
    DecodeResult noted =
        decode(
            GOOGLE,
            "subject=a",
            """
            [{'startTime':'@00:00Z','endTime':'@02:00Z',
              'activity':{'start':'geo:1,2','end':'geo:3,4','topCandidate':{'type':'IN_BUS'}}},
             {'startTime':'@02:00Z','endTime':'soon',
              'visit':{'topCandidate':{'placeID':'Ch1','semanticType':'Unknown','placeLocation':'geo:3,4'}}},
             {'placeVisit':{'duration':{'startTimestamp':'@05:00Z','endTimestampMs':'1615709160000'},
              'location':{'latitudeE7':50000000,'longitudeE7':60000000,'name':'Oodi','semanticType':'TYPE_WORK'}}}]""");
    String bare = "{'subject':'a','time':'@0%d:00Z','values':{'location':{'lat':%d,'lon':%d}}}";
    String positions =
        String.join(
            ",",
            bare.formatted(0, 1, 2),
            bare.formatted(2, 3, 4),
            bare.formatted(2, 3, 4),
            bare.formatted(5, 5, 6));

    assertThat(noted.quoted())
        .map(line -> line.replace(HOUR, "@"))
        .containsExactly(
            "a @00:00Z {'location':{'lat':1.0,'lon':2.0},'ended':'@02:00Z','mode':'in bus'}",
            "a @02:00Z {'location':{'lat':3.0,'lon':4.0},'place':'Ch1','placeId':'Ch1'}",
            "a @02:00Z {'location':{'lat':3.0,'lon':4.0}}",
            "a @05:00Z {'location':{'lat':5.0,'lon':6.0},'ended':'@06:00Z','place':'Oodi','placeType':'work'}");
    assertThat(noted.identities())
        .isEqualTo(decode(UploadFormat.JSON, "", "[" + positions + "]").identities());
  }

  @Test
  void optionsNameThePropertiesOfPlaces() {
    String place = "{'id':'f1',%s,'properties':{'name':'Kamppi'}}".formatted(POINT);

    assertThat(decode(GEOJSON, "time=" + HOUR + "00Z", place).quoted().get(0))
        .startsWith("f1 " + HOUR);
    assertThat(decode(GEOJSON, "time=now&subjectColumn=name", place).quoted())
        .containsExactly("Kamppi " + DecodeResult.NOW + " {'location':{'lat':1.0,'lon':2.0}}");
  }

  @Test
  void aLongTrackMayBeOneFeature() {
    String track =
        "{'geometry':{'type':'LineString','coordinates':[%s[2,1]]},'properties':{'times':[%s'@00:00Z']}}"
            .formatted("[24.9400001,60.1700001],".repeat(30_000), "'@00:00Z',".repeat(30_000));

    assertThat(decode(GEOJSON, "subject=a", track).readings).hasSize(30_001);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(GOOGLE, "", "{'locations':[]}", "subject=ID"),
        arguments(GOOGLE, "subject=a", "{'deviceSettings':[]}", "not Google's location history"),
        arguments(GOOGLE, "subject=a", "{'locations':[\n{'latitudeE7':1", "cut short at line 2"),
        arguments(GEOJSON, "", "{%s,'properties':{}}".formatted(POINT), "subject=ID"),
        arguments(GEOJSON, "subject=a", "{'type':'Point','coordinates':[2,1]}", "are features"),
        arguments(GEOJSON, "subject=a", "{'type':'object','properties':{}}", "are features"),
        arguments(GEOJSON, "subject=a", "{'geometry':[" + "0,".repeat(4_100_000), "8,000,000"),
        arguments(REC, "subject=a", "id,time\n", "not an OwnTracks .rec file"));
  }

  @ParameterizedTest(name = "{0}: {3}")
  @MethodSource("faults")
  void aFaultOfTheWholeFileIsRefused(UploadFormat format, String query, String body, String cause) {
    assertThatThrownBy(() -> decode(format, query, body))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }
}
