package dev.tendril.query.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.query.RunningQueryService;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DplServiceCatalogTest {
  private static final ETagPrecondition ALWAYS = new ETagPrecondition(null, null);

  private final DplServiceCatalog services = RunningQueryService.bean(DplServiceCatalog.class);

  @Test
  void onlyAChangedDefinitionCountsAsAVersion() {
    assertThat(services.save("counted", definition(1), ALWAYS).version()).isEqualTo(1);
    assertThat(services.save("counted", definition(1), ifMatch(9)).version()).isEqualTo(1);
    assertThat(services.save("counted", definition(2), ifMatch(1)).version()).isEqualTo(2);

    services.delete("counted");
    assertThat(services.find("counted")).isEmpty();
    assertThatThrownBy(() -> services.delete("counted")).isInstanceOf(ApiException.class);

    assertThat(services.save("counted", definition(2), ALWAYS).version()).isEqualTo(3);
    assertThat(services.get("counted").version()).isEqualTo(3);
    assertThat(services.versions("counted", new PagingParams(null, null)).items())
        .extracting(DplServiceDefinition::version)
        .containsExactly(1, 2, 3);
  }

  @Test
  void concurrentSavesEachGetAVersion() {
    assertThat(saveAtOnce("raced", ALWAYS)).containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6);
  }

  @Test
  void oneOfConcurrentSavesWithTheSameETagWins() {
    services.save("edited", definition(-1), ALWAYS);

    assertThat(saveAtOnce("edited", ifMatch(1)))
        .containsExactlyInAnyOrder(2, 412, 412, 412, 412, 412);
  }

  @Test
  void aKeyListsOnlyItsOwnServices() {
    List.of("mine", "theirs").forEach(name -> services.save(name, definition(1), ALWAYS));
    var partner =
        new ApiCaller(
            "p", "p", KeyRole.PARTNER, null, null, List.of(), List.of(), List.of("mine"), false);

    assertThat(services.list(partner, new PagingParams(null, null)).items())
        .extracting(DplServiceDefinition::name)
        .containsExactly("mine");
  }

  /** Returns each save's version, or the status of its refusal. */
  private List<Integer> saveAtOnce(String name, ETagPrecondition condition) {
    var saves =
        IntStream.range(0, 6)
            .mapToObj(
                n ->
                    CompletableFuture.supplyAsync(
                            () -> services.save(name, definition(n), condition).version(),
                            work -> new Thread(work).start())
                        .exceptionally(failure -> ProblemResponseMapper.describe(failure).status()))
            .toList();
    return saves.stream().map(CompletableFuture::join).toList();
  }

  private static ETagPrecondition ifMatch(int version) {
    return new ETagPrecondition("\"" + version + "\"", null);
  }

  private static ServiceDefinition definition(int limit) {
    return new ServiceDefinition(null, null, "SELECT id FROM Van WHERE speed > " + limit, null);
  }
}
