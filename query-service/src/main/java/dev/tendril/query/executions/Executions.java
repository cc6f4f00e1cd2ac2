package dev.tendril.query.executions;

import dev.tendril.dpl.Dpl;
import dev.tendril.dpl.watching.Service;
import dev.tendril.model.Caller;
import dev.tendril.model.Invalid;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.Report;
import dev.tendril.platform.api.Problem;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.broker.Channels;
import dev.tendril.platform.broker.Handler;
import dev.tendril.query.queries.Question;
import dev.tendril.query.queries.Runner;
import dev.tendril.query.services.Services;
import java.util.List;
import org.springframework.stereotype.Component;

/** Takes executions from their queue. One that meets an outage waits; a bad one ends as failed. */
@Component
final class Executions implements Handler<Execution> {
  private static final int WORKERS = 2;

  private final Services services;
  private final Runner runner;
  private final Broker broker;

  Executions(Services services, Runner runner, Broker broker) {
    this.services = services;
    this.runner = runner;
    this.broker = broker;
    for (int worker = 0; worker < WORKERS; worker++) {
      broker.consume(Channels.EXECUTIONS, this);
    }
  }

  /** Checks the grant, the parameters and Self, against the service's current version. */
  Question question(Execution execution) {
    Caller caller = execution.caller();
    Service service = services.get(execution.service(), caller);
    return new Question(
        (catalog, selfType) -> {
          try {
            return Dpl.oneOff(service.query(), service.context(catalog).withSelf(selfType));
          } catch (Invalid e) {
            throw service.unfit(e, caller);
          }
        },
        service.params(execution.params()),
        Question.self(caller, execution.self()));
  }

  @Override
  public void handle(List<Execution> executions) {
    executions.forEach(execution -> broker.report(List.of(run(execution))));
  }

  @Override
  public void abandoned(Execution execution) {
    broker.report(
        List.of(
            new Report.Failure(
                execution.reception(),
                "The execution met a fault in Tendril. query-service's log has it.")));
  }

  private Report run(Execution execution) {
    try {
      Runner.Answer answer = runner.run(question(execution));
      return new Report.Result(execution.reception(), answer.json(), answer.types());
    } catch (Invalid | Problem refusal) {
      return new Report.Failure(execution.reception(), String.valueOf(refusal.getMessage()));
    }
  }
}
