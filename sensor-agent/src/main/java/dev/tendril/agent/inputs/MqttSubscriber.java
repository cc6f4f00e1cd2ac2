package dev.tendril.agent.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.model.BadInputException;
import dev.tendril.model.Sha256;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.MqttTopic;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic from an MQTT broker. The session is persistent, so the broker queues messages while
 * the agent is down. A message is acknowledged only once it is on disk.
 */
final class MqttSubscriber {
  private static final int MOST_AT_ONCE = 200;
  private static final int MOST_BYTES = 2_000_000;

  /** How long queued messages may take to arrive, in case the broker drops {@link #marker}. */
  private static final Duration LONGEST_BACKLOG = Duration.ofSeconds(10);

  /** Fingerprints kept to detect redeliveries: more than a broker has in flight to one client. */
  private static final int REMEMBERED = 2_000;

  private static final String MARKERS = "tendril-agents/";
  private static final int QOS = 1;
  private static final int REFUSED = 0x80;

  private record ReceivedMessage(String topic, MqttMessage message) {
    long fingerprint() {
      Hasher hasher = Hashing.murmur3_128().newHasher().putInt(message.getId());
      return hasher.putString(topic, UTF_8).putBytes(message.getPayload()).hash().asLong();
    }
  }

  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentDatabase store;
  private final InputMessageDecoder decoder;
  private final SensorInputSettings.MqttSettings settings;
  private final byte @Nullable [] header;
  private final List<String> levels;
  private final String filter;
  private final String session;
  private long count;

  /**
   * A token that this client publishes to itself on connecting. Messages that arrive before the
   * token are the backlog, which the broker queued while the agent was away.
   */
  private @Nullable String marker;

  private long backlogUntil;
  private volatile boolean subscribed;

  MqttSubscriber(
      String agentId,
      Clock clock,
      AgentStatusRegistry status,
      AgentDatabase store,
      InputMessageDecoder decoder,
      SensorInputSettings input,
      SensorInputSettings.MqttSettings settings) {
    this.clock = clock;
    this.status = status;
    this.store = store;
    this.decoder = decoder;
    this.settings = settings;
    header = input.header() == null ? null : input.header().getBytes(UTF_8);
    levels = List.of(settings.topic().split("/", -1));
    filter = settings.topic().replaceAll("\\{(subject|item)}", "+");
    try {
      MqttTopic.validate(filter, true);
      options().setServerURIs(new String[] {url()});
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "%s needs a url such as mqtt://localhost:1883, and a topic such as site/{subject}/#."
              .formatted(decoder.label()));
    }
    if (url().contains("@")) {
      throw new BadInputException(
          "Give the broker's user as 'username' and 'password', and not in its url.");
    }
    if (filter.contains("{") || (levels.contains("{item}") && header != null)) {
      throw new BadInputException(
          "A topic may have {subject} and, unless it carries CSV, {item}; each as a whole level.");
    }
    // MQTT guarantees only client ids of up to 23 letters and digits.
    session = "tdl" + agentId + Sha256.hex(input.source() + " " + settings.topic()).substring(0, 8);
    status.gauge(decoder.metricName("connected"), () -> subscribed ? 1 : 0);
    store.migrate(
        "mqtt",
        """
            CREATE TABLE mqtt_stored (
              session TEXT, slot INTEGER, fingerprint INTEGER NOT NULL, PRIMARY KEY (session, slot)
            ) WITHOUT ROWID
            """);
  }

  /** Returns only on an interrupt, and throws when the connection is lost. */
  void listen() {
    ReceiveQueue inbox = new ReceiveQueue();
    try (MqttAsyncClient client = new MqttAsyncClient(url(), session, new MemoryPersistence())) {
      try {
        // Do not wait for SUBACK: queued messages may come first, and block it until they are read.
        IMqttToken subscribing = connect(client, inbox);
        while (client.isConnected()) {
          take(inbox.next(), client);
          if (subscribing.isComplete()) {
            requireGranted(subscribing);
          }
        }
        throw new BadInputException("The connection to the broker was lost.");
      } finally {
        subscribed = false;
        inbox.close();
        client.disconnectForcibly(0, 100, client.isConnected());
      }
    } catch (MqttException e) {
      throw new BadInputException(
          "The broker at %s cannot be used: %s".formatted(url(), Throwables.getRootCause(e)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private IMqttToken connect(MqttAsyncClient client, ReceiveQueue inbox) throws MqttException {
    client.setManualAcks(true);
    client.setCallback(inbox);
    IMqttToken connecting = client.connect(options());
    connecting.waitForCompletion(Duration.ofSeconds(30).toMillis());
    if (!connecting.getSessionPresent()) {
      store.update("DELETE FROM mqtt_stored WHERE session = ?", session);
    }
    if (store.note(markerTopic()).isEmpty()) {
      store.note(markerTopic(), clock.instant().toString());
    }
    marker = connecting.getSessionPresent() ? UUID.randomUUID().toString() : null;
    backlogUntil = System.nanoTime() + LONGEST_BACKLOG.toNanos();
    if (marker != null) {
      client.subscribe(markerTopic(), QOS);
      client.publish(markerTopic(), marker.getBytes(UTF_8), QOS, false);
    }
    return client.subscribe(filter, QOS);
  }

  private String markerTopic() {
    return MARKERS + session;
  }

  private void requireGranted(IMqttToken subscribing) {
    if (Arrays.stream(subscribing.getGrantedQos()).anyMatch(qos -> qos == REFUSED)) {
      throw new BadInputException(
          "The broker does not let this user subscribe to %s.".formatted(filter));
    }
    status.clearFault(decoder.label());
    subscribed = true;
  }

  private void take(List<ReceivedMessage> arrivals, MqttAsyncClient client)
      throws InterruptedException, MqttException {
    List<ReceivedMessage> fresh = new ArrayList<>();
    for (ReceivedMessage each : arrivals) {
      byte[] payload = each.message().getPayload();
      if (each.topic().startsWith(MARKERS)) {
        if (new String(payload, UTF_8).equals(marker)) {
          store(fresh);
          fresh.clear();
          marker = null;
        }
      } else if (!each.message().isRetained() && payload.length > 0 && !isStored(each)) {
        // Retained messages are skipped: they are old, but would be stored as new readings.
        fresh.add(each);
      }
    }
    store(fresh);
    for (ReceivedMessage each : arrivals) {
      client.messageArrivedComplete(each.message().getId(), each.message().getQos());
    }
  }

  /** Stores the messages. Those of the backlog are dated just after the last stored message. */
  private void store(List<ReceivedMessage> arrivals) throws InterruptedException {
    if (arrivals.isEmpty()) {
      return;
    }
    Instant arrival =
        marker != null && System.nanoTime() - backlogUntil < 0
            ? Instant.parse(store.note(markerTopic()).orElseThrow()).plus(1, ChronoUnit.MICROS)
            : clock.instant();
    decoder.store(
        arrivals.stream().map(this::message).toList(),
        arrival,
        sql -> {
          remember(arrivals, sql);
          store.note(markerTopic(), decoder.lastStamp().toString());
        });
  }

  /** Detects a redelivery: the agent may have died between storing a message and acknowledging. */
  private boolean isStored(ReceivedMessage arrival) {
    String query = "SELECT 1 FROM mqtt_stored WHERE session = ? AND fingerprint = ?";
    return arrival.message().isDuplicate()
        && store.first(query, row -> true, session, arrival.fingerprint()).isPresent();
  }

  /** Stores fingerprints in a ring indexed by packet id, so the newest overwrite the oldest. */
  private void remember(List<ReceivedMessage> stored, SqliteTransaction sql) {
    for (ReceivedMessage each : stored) {
      if (each.message().getQos() > 0) {
        int slot = each.message().getId() % REMEMBERED;
        sql.update("REPLACE INTO mqtt_stored VALUES (?, ?, ?)", session, slot, each.fingerprint());
      }
    }
  }

  private RawInputMessage message(ReceivedMessage arrival) {
    String[] topic = arrival.topic().split("/", -1);
    byte[] payload = arrival.message().getPayload();
    return new RawInputMessage(
        ++count, payload, header, level(topic, "{subject}"), level(topic, "{item}"));
  }

  private @Nullable String level(String[] topic, String placeholder) {
    int index = levels.indexOf(placeholder);
    return index < 0 || index >= topic.length ? null : topic[index];
  }

  private String url() {
    return settings.url().replaceFirst("^mqtt:", "tcp:").replaceFirst("^mqtts:", "ssl:");
  }

  private MqttConnectOptions options() {
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMqttVersion(MqttConnectOptions.MQTT_VERSION_3_1_1);
    options.setCleanSession(false);
    options.setConnectionTimeout(10);
    if (settings.username() != null) {
      options.setUserName(settings.username());
      options.setPassword(Objects.requireNonNullElse(settings.password(), "").toCharArray());
    }
    return options;
  }

  /** A bounded queue that blocks the MQTT client's thread when full, which slows the broker. */
  private static final class ReceiveQueue implements MqttCallback {
    private final BlockingQueue<ReceivedMessage> queue = new ArrayBlockingQueue<>(MOST_AT_ONCE);
    private final Semaphore room = new Semaphore(MOST_BYTES);
    private volatile boolean closed;

    /** Drains the queue. Returns an empty list if nothing arrives within 200 ms. */
    List<ReceivedMessage> next() throws InterruptedException {
      List<ReceivedMessage> arrivals = new ArrayList<>();
      ReceivedMessage first = queue.poll(200, TimeUnit.MILLISECONDS);
      if (first != null) {
        arrivals.add(first);
        queue.drainTo(arrivals);
        arrivals.forEach(each -> room.release(each.message().getPayload().length));
      }
      return arrivals;
    }

    void close() {
      closed = true;
      queue.clear();
      room.release(MOST_BYTES);
    }

    @Override
    public void messageArrived(String topic, MqttMessage message) throws InterruptedException {
      if (message.getPayload().length > RawInputMessage.LONGEST) {
        message.setPayload(Arrays.copyOf(message.getPayload(), RawInputMessage.LONGEST + 1));
      }
      if (!closed) {
        room.acquire(message.getPayload().length);
        queue.put(new ReceivedMessage(topic, message));
      }
    }

    @Override
    public void connectionLost(Throwable cause) {}

    @Override
    public void deliveryComplete(IMqttDeliveryToken token) {}
  }
}
