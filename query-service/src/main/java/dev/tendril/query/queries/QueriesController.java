package dev.tendril.query.queries;

import dev.tendril.dpl.Dpl;
import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.explain.PlanTree;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.pushdown.Demand;
import dev.tendril.dpl.sql.Sql;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.Role;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.changes.ChangeLog;
import dev.tendril.query.tasks.AgentTasks;
import dev.tendril.query.tasks.Previews;
import dev.tendril.web.Allow;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Queries")
@Allow({Role.PARTNER, Role.DEVICE, Role.AGENT})
class QueriesController {
  record QueryRequest(
      @Schema(example = "SELECT id, SOG FROM Ship WHERE SOG > :knots ORDER BY SOG DESC LIMIT 10")
          String query,
      @Schema(example = "{\"knots\": 3}") @Nullable Map<String, Object> params,
      @Schema(type = "string", description = "Whom Self stands for, as Type/id; for admins")
          @Nullable SubjectId self) {

    Map<String, Object> given() {
      return params == null ? Map.of() : params;
    }

    Context context(Catalog catalog, @Nullable String selfType, Caller caller) {
      return Context.of(catalog).withSelf(selfType).given(given()).readBy(caller);
    }

    Question question(Caller caller) {
      return new Question(
          (catalog, type) -> Dpl.oneOff(query, context(catalog, type, caller)),
          given(),
          Question.self(caller, self));
    }
  }

  record Explanation(
      @Schema(
              description = "A tree of steps, one a line",
              example = "Output id = Ship.id\n└─ Current state of Ship as Ship: id")
          String plan,
      List<String> columns,
      @Schema(
              description =
                  "What runs when the query is sent once; null if it needs a Self and has none")
          @Nullable String sql,
      @Schema(description = "What $1, $2 and so on are bound to") List<String> values,
      Standing standing,
      @Schema(description = "Of a standing query: which readings of each relation leave an agent")
          List<String> agents,
      @Schema(description = "For admins: the connected agents that would get a task, with it")
          List<AgentTasks> tasks) {}

  @Schema(description = "Whether the query can be subscribed to, and if not, why")
  record Standing(boolean possible, @Nullable String reason) {}

  private final Runner runner;
  private final ChangeLog lifelog;
  private final Clock clock;
  private final Turns turns;
  private final Previews previews;

  QueriesController(Turns turns, Runner runner, ChangeLog lifelog, Clock clock, Previews previews) {
    this.previews = previews;
    this.turns = turns;
    this.runner = runner;
    this.lifelog = lifelog;
    this.clock = clock;
  }

  @PostMapping("/v1/queries")
  @Operation(summary = "Run a DPL query once")
  @ApiResponse(
      responseCode = "200",
      description = "The rows",
      content = @Content(schema = @Schema(implementation = Table.Shape.class)))
  ResponseEntity<String> runQuery(@RequestBody QueryRequest request, Caller caller) {
    Question question = request.question(caller);
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .body(turns.take(caller, () -> runner.run(question).json()));
  }

  @PostMapping("/v1/queries/explain")
  @Operation(summary = "Show how a query would run, without running it")
  Explanation explainQuery(@RequestBody QueryRequest request, Caller caller) {
    Question question = request.question(caller);
    Catalog catalog = lifelog.catalog();
    Plan plan = question.draft(catalog);
    SubjectId self = question.self();
    Sql sql = plan.usesSelf() && self == null ? null : question.sql(plan, catalog, clock.instant());
    Standing standing =
        standing(
            request.query(), request.context(catalog, self == null ? null : self.type(), caller));
    List<AgentTasks> tasks = List.of();
    if (standing.possible() && caller.admin() && sql != null) {
      var subscriber = new Demand.Subscriber(self, request.given());
      tasks =
          previews.tasks(
              new Demand("explained", request.query(), plan, List.of(subscriber)), catalog);
    }
    return new Explanation(
        String.join("\n", PlanTree.of(plan)),
        plan.columns(),
        sql == null ? null : sql.text(),
        sql == null ? List.of() : sql.values(),
        standing,
        standing.possible() ? previews.work(plan, catalog) : List.of(),
        tasks);
  }

  private static Standing standing(String query, Context context) {
    try {
      Dpl.standing(query, context);
      return new Standing(true, null);
    } catch (Invalid e) {
      return new Standing(false, e.getMessage());
    }
  }
}
