package dev.tendril.dpl.watching;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Where a saved query runs as a task: on the agents that may write to the named sources. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(name = "Placement")
public record TaskPlacement(
    @Schema(example = "lot-cameras", description = "The source whose readings or frames it reads")
        String from,
    @Schema(
            example = "spaces",
            description =
                "The source that its results go to. Without one, it runs only when it is executed, on archived frames.")
        @Nullable String into) {}
