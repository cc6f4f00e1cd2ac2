package dev.tendril.query.queries;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.dpl.explain.PlanPrinter;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.pushdown.PushdownPlannerInput;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.query.tasks.AgentTaskPreviewer;
import dev.tendril.query.tasks.AgentTasks;
import dev.tendril.results.ResultFileSender;
import dev.tendril.results.ResultFormat;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Import(ResultFileSender.class)
@Tag(name = "Queries")
@AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
class DplQueryController {
  record QueryRequest(
      @Schema(example = "SELECT id, SOG FROM Ship WHERE SOG > :knots ORDER BY SOG DESC LIMIT 10")
          String query,
      @Schema(example = "{\"knots\": 3}") @Nullable Map<String, Object> params,
      @Schema(type = "string", description = "Whom Self stands for, as Type/id; for admins")
          @Nullable SubjectId self) {

    Map<String, Object> given() {
      return params == null ? Map.of() : params;
    }

    AnalysisContext context(TypeCatalog catalog, @Nullable String selfType, ApiCaller caller) {
      return AnalysisContext.of(catalog).withSelf(selfType).given(given()).readBy(caller);
    }

    ParameterizedQuery question(ApiCaller caller, StoredDefinitions definitions) {
      return new ParameterizedQuery(
          (catalog, type) ->
              DplCompiler.oneOff(query, context(catalog, type, caller).naming(definitions)),
          given(),
          ParameterizedQuery.self(caller, self));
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

  private final DplQueryRunner runner;
  private final ResultFileSender files;
  private final LifelogReader lifelog;
  private final QueryConcurrencyLimiter limiter;
  private final AgentTaskPreviewer previews;
  private final StoredDefinitions definitions;

  DplQueryController(
      QueryConcurrencyLimiter limiter,
      DplQueryRunner runner,
      ResultFileSender files,
      LifelogReader lifelog,
      AgentTaskPreviewer previews,
      StoredDefinitions definitions) {
    this.definitions = definitions;
    this.previews = previews;
    this.limiter = limiter;
    this.runner = runner;
    this.files = files;
    this.lifelog = lifelog;
  }

  @PostMapping("/v1/queries")
  @Operation(summary = "Run a DPL query once")
  @ApiResponse(
      responseCode = "200",
      description = "The rows",
      content = @Content(schema = @Schema(implementation = QueryResultWriter.ResultSchema.class)))
  @Nullable ResponseEntity<String> runQuery(
      @RequestBody QueryRequest request,
      @Parameter(description = ResultFormat.CHOICES) @RequestParam(required = false)
          @Nullable String format,
      @Parameter(hidden = true) @RequestHeader(name = "Accept", defaultValue = "*/*") String accept,
      ApiCaller caller,
      HttpServletResponse response)
      throws IOException {
    ParameterizedQuery question = request.question(caller, definitions);
    ResultFormat chosen = ResultFormat.choose(format, accept);
    if (chosen != ResultFormat.JSON) {
      files.send(
          caller,
          chosen,
          "result",
          response,
          file -> limiter.run(caller, () -> runner.write(question, file)));
      return null;
    }
    String json = limiter.run(caller, () -> runner.run(question).json());
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(json);
  }

  @PostMapping("/v1/queries/explain")
  @Operation(summary = "Show how a query would run, without running it")
  Explanation explainQuery(@RequestBody QueryRequest request, ApiCaller caller) {
    ParameterizedQuery question = request.question(caller, definitions);
    TypeCatalog catalog = lifelog.catalog();
    QueryPlan plan = question.uncheckedPlan(catalog);
    SubjectId self = question.self();
    DplQueryRunner.Sql sql =
        plan.usesSelf() && self == null ? null : limiter.run(caller, () -> runner.sql(question));
    AnalysisContext context = request.context(catalog, self == null ? null : self.type(), caller);
    Standing standing = standing(request.query(), context);
    List<AgentTasks> tasks = List.of();
    if (standing.possible() && caller.admin() && sql != null) {
      var subscriber = new PushdownPlannerInput.Subscriber(self, request.given());
      var watchdog =
          new PushdownPlannerInput("explained", request.query(), plan, List.of(subscriber));
      tasks = previews.tasks(watchdog, catalog);
    }
    return new Explanation(
        String.join("\n", PlanPrinter.of(plan)),
        plan.columns(),
        sql == null ? null : sql.text(),
        sql == null ? List.of() : sql.values(),
        standing,
        standing.possible() ? previews.describe(plan, catalog) : List.of(),
        tasks);
  }

  private static Standing standing(String query, AnalysisContext context) {
    try {
      DplCompiler.standing(query, context);
      return new Standing(true, null);
    } catch (BadInputException e) {
      return new Standing(false, e.getMessage());
    }
  }
}
