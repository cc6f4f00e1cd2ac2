package dev.tendril.agent.running;

import dev.tendril.agent.config.Config;
import dev.tendril.agent.hub.Hub;
import dev.tendril.agent.outbox.Outbox;
import dev.tendril.agent.outbox.Purges;
import dev.tendril.agent.pipeline.Definitions;
import dev.tendril.agent.pipeline.Pipeline;
import dev.tendril.agent.port.Port;
import dev.tendril.agent.store.Store;
import dev.tendril.agent.topology.Sensors;
import java.time.Clock;

/**
 * What every part is built from.
 *
 * @param id the agent's own: made at its first start and kept in its file, so that two agents with
 *     one key differ
 */
public record Kit(
    String id,
    Config config,
    Clock clock,
    Status status,
    Chores chores,
    Store store,
    Port port,
    Hub hub,
    Definitions definitions,
    Pipeline pipeline,
    Outbox outbox,
    Sensors sensors,
    Purges purges) {}
