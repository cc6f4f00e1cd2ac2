package dev.tendril.dpl;

import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.QueryAnalyser;
import dev.tendril.dpl.analysis.QueryKind;
import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.EvalContext;
import dev.tendril.dpl.eval.ExprEvaluator;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.QueryParser;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.TypeCatalog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A compiled query over READING that an agent runs, with parameters and a camera frame. It is
 * thread-safe, and safe to upload because DPL cannot reach files, the network or processes.
 */
public final class SensorTaskQuery {
  /** The item of a camera's reading that holds the camera's id. */
  public static final String CAMERA = "camera";

  /** The item that holds the outline of the image region that a reading is about. */
  public static final String REGION = "region";

  private final SelectAst select;
  private final QueryPlan plan;
  private final @Nullable Object[] arguments;
  private final FilterAlgorithm algorithm;

  private SensorTaskQuery(SelectAst select, QueryPlan plan, @Nullable Object[] arguments) {
    this.select = select;
    this.plan = plan;
    this.arguments = arguments;
    algorithm = new FilterAlgorithm(select, plan, arguments);
  }

  /**
   * Compiles a task whose parameters are NULL until {@link #withParams} binds them. Throws {@link
   * BadInputException}, with a line and a column, for a bad query.
   */
  public static SensorTaskQuery compile(String query, Map<String, DplType> parameters) {
    SelectAst select = QueryParser.parse(query);
    AnalysisContext context = AnalysisContext.of(new TypeCatalog(List.of())).declaring(parameters);
    QueryPlan plan = QueryAnalyser.analyse(select, QueryKind.TASK, context);
    return new SensorTaskQuery(select, plan, new Object[plan.parameters().size()]);
  }

  /** Returns a copy with each parameter bound to its JSON value. */
  public SensorTaskQuery withParams(Map<String, Object> params) {
    return new SensorTaskQuery(select, plan, ParameterBinder.bind(plan, params));
  }

  /** The column names of the SELECT list. */
  public List<String> columns() {
    return plan.columns();
  }

  /** Whether the query reads {@code frame}, and so applies only to readings with a camera frame. */
  public boolean needsFrame() {
    return reading().fields().stream().anyMatch(field -> field.type() == DplType.FRAME);
  }

  /** Whether the query outputs the camera frame itself. */
  public boolean showsFrames() {
    return plan.outputs().stream().anyMatch(output -> output.value().type() == DplType.FRAME);
  }

  /** Whether the query reads {@code region}, and so runs once for each region of a frame. */
  public boolean perRegion() {
    return reading().items().stream().anyMatch(REGION::equalsIgnoreCase);
  }

  /** False if WHERE rules out every frame of this camera by the camera's id alone. */
  public boolean mayMatchCamera(String camera) {
    EvalContext frame = new EvalContext(1);
    frame.arguments = arguments;
    ItemValues items = new ItemValues(Map.of(CAMERA, camera));
    frame.rows[0] = DplValueConverter.row(reading(), camera, Instant.EPOCH, items, false);
    List<Expr> conditions = plan.where().stream().filter(this::byCameraAlone).toList();
    return ExprEvaluator.all(conditions).holds(frame);
  }

  /** Returns the output values, or empty if WHERE fails. A frame column holds {@code frame}. */
  public Optional<ItemValues> apply(
      Reading input, Instant now, @Nullable CameraFrameAnalyser frame) {
    return algorithm.apply(input, now, frame);
  }

  private boolean byCameraAlone(Expr condition) {
    return !condition.uses(DplOp.NOW) && condition.columns().allMatch(this::namesCamera);
  }

  private boolean namesCamera(Expr.Column column) {
    PlanRelation.Field field = plan.field(column);
    return field.origin() == FieldOrigin.ID ? !perRegion() : field.name().equalsIgnoreCase(CAMERA);
  }

  private PlanRelation reading() {
    return plan.relations().get(0);
  }
}
