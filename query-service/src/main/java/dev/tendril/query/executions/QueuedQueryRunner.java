package dev.tendril.query.executions;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.ReceptionReport.Failure;
import dev.tendril.model.events.ReceptionReport.Result;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.QueueMessageHandler;
import dev.tendril.query.frames.FrameSearchRepository;
import dev.tendril.query.queries.DplQueryRunner;
import dev.tendril.query.queries.ParameterizedQuery;
import dev.tendril.query.services.DplServiceCatalog;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Runs queued executions of services (saved queries). Only an outage causes a retry. */
@Component("executions")
final class QueuedQueryRunner implements QueueMessageHandler<Execution> {
  private final DplServiceCatalog services;
  private final DplQueryRunner runner;
  private final FrameSearchRepository searches;
  private final BrokerClient broker;
  private final StoredDefinitions definitions;

  QueuedQueryRunner(
      DplServiceCatalog services,
      DplQueryRunner runner,
      FrameSearchRepository searches,
      BrokerClient broker,
      StoredDefinitions definitions) {
    this.definitions = definitions;
    this.searches = searches;
    this.services = services;
    this.runner = runner;
    this.broker = broker;
  }

  /**
   * Checks the caller's grants and the parameters against the saved query's current version.
   *
   * @param skipSelfCheck whether to accept any property of Self, the subject that the query is for
   */
  void check(Execution execution, TypeCatalog catalog, boolean skipSelfCheck) {
    DplServiceDefinition service = services.get(execution.service(), execution.caller());
    if (service.task() != null) {
      searches.check(execution, service);
      return;
    }
    ParameterizedQuery question = question(execution, service, skipSelfCheck);
    ParameterBinder.bind(question.plan(catalog), question.params());
  }

  private ParameterizedQuery question(
      Execution execution, DplServiceDefinition service, boolean skipSelfCheck) {
    ApiCaller caller = execution.caller();
    return new ParameterizedQuery(
        (catalog, selfType) -> {
          try {
            var context = service.context(catalog).withSelf(skipSelfCheck ? null : selfType);
            return DplCompiler.oneOff(service.query(), context.naming(definitions));
          } catch (BadInputException e) {
            throw service.compileError(e, caller);
          }
        },
        service.params(execution.params()),
        ParameterizedQuery.self(caller, execution.self()));
  }

  @Override
  public void accept(List<Execution> executions) {
    executions.forEach(execution -> run(execution).ifPresent(end -> broker.report(List.of(end))));
  }

  @Override
  public void abandoned(Execution execution) {
    String reason = "The execution met a fault in Tendril. query-service's log has it.";
    broker.report(List.of(new Failure(execution.reception(), reason)));
  }

  /** Runs the query. Empty for a search of camera frames, which is reported when agents answer. */
  private Optional<ReceptionReport> run(Execution execution) {
    try {
      DplServiceDefinition service = services.get(execution.service(), execution.caller());
      if (service.task() != null) {
        searches.open(execution, service);
        return Optional.empty();
      }
      DplQueryRunner.Result answer = runner.run(question(execution, service, false));
      return Optional.of(new Result(execution.reception(), answer.json(), answer.types()));
    } catch (BadInputException | ApiException refusal) {
      return Optional.of(new Failure(execution.reception(), String.valueOf(refusal.getMessage())));
    }
  }
}
