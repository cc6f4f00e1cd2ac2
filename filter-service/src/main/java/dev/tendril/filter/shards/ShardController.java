package dev.tendril.filter.shards;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.filter.shards.Balance.Standing;
import dev.tendril.filter.sources.Ingest;
import dev.tendril.model.Source;
import dev.tendril.model.Source.Shard;
import dev.tendril.platform.broker.Broker;
import dev.tendril.platform.broker.Channels;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Filters")
final class ShardController {
  record ShardState(
      String source,
      int shard,
      @Schema(description = "The filter instance that serves it") @Nullable String instance,
      @Schema(description = "Readings arriving a second", example = "120.5") double rate,
      @Schema(description = "About how many readings wait for the filter") long backlog,
      @Schema(description = "Messages that wait for the lifelog, besides those it has fetched")
          long awaitingLifelog) {}

  record FilterInstance(
      @Schema(description = "As in /v1/instances") String id,
      double rate,
      long backlog,
      @Schema(example = "[\"ships.0\"]") List<String> shards) {}

  private final Leases leases;
  private final Ingest ingest;
  private final Broker broker;

  ShardController(Leases leases, Ingest ingest, Broker broker) {
    this.leases = leases;
    this.ingest = ingest;
    this.broker = broker;
  }

  @Operation(summary = "List a source's shards, with rate, backlog and the instance serving each")
  @GetMapping("/v1/sources/{name}/shards")
  Page<ShardState> listShards(@PathVariable String name, Paging paging) {
    Source source = ingest.source(name);
    Map<Shard, Standing> plan =
        leases.all().stream().collect(Collectors.toMap(Standing::shard, Function.identity()));
    int after = paging.after(Integer::valueOf).orElse(-1);
    List<ShardState> states =
        source.allShards().stream()
            .filter(shard -> shard.index() > after)
            .map(shard -> state(plan.getOrDefault(shard, new Standing(shard, null, 0, 0, true))))
            .toList();
    return paging.page(states, state -> String.valueOf(state.shard()));
  }

  @Operation(summary = "List the filter instances, with the shards and the load of each")
  @GetMapping("/v1/filters")
  Page<FilterInstance> listFilters(Paging paging) {
    List<Standing> plan = leases.all();
    List<FilterInstance> instances =
        leases.instances().stream()
            .filter(id -> id.compareTo(paging.after()) > 0)
            .map(id -> instance(id, plan.stream().filter(s -> id.equals(s.instance())).toList()))
            .toList();
    return paging.page(instances, FilterInstance::id);
  }

  private ShardState state(Standing standing) {
    Shard shard = standing.shard();
    return new ShardState(
        shard.source(),
        shard.index(),
        standing.instance(),
        rounded(standing.rate()),
        standing.backlog(),
        broker.depth(Channels.accepted(shard)));
  }

  private static FilterInstance instance(String id, List<Standing> shards) {
    return new FilterInstance(
        id,
        rounded(shards.stream().mapToDouble(Standing::rate).sum()),
        shards.stream().mapToLong(Standing::backlog).sum(),
        shards.stream().map(standing -> standing.shard().toString()).toList());
  }

  private static double rounded(double rate) {
    return Math.round(rate * 100) / 100.0;
  }
}
