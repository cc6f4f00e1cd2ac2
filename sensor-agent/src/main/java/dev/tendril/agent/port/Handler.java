package dev.tendril.agent.port;

import dev.tendril.api.Problem;
import dev.tendril.model.Invalid;
import java.io.IOException;

/**
 * Answers one call, on a thread of its own. A {@link Problem} or {@link Invalid} is its refusal.
 */
@FunctionalInterface
public interface Handler {
  void handle(Call call) throws IOException, InterruptedException;
}
