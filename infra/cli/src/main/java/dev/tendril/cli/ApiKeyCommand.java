package dev.tendril.cli;

import static dev.tendril.cli.client.HubApiClient.JSON;
import static dev.tendril.cli.client.HubApiClient.path;

import dev.tendril.cli.client.TerminalFormatter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
    name = "key",
    description = "Create, list, rotate and revoke keys.",
    subcommands = ApiKeyCommand.Create.class)
final class ApiKeyCommand {
  private static final List<String> COLUMNS =
      List.of("id", "name", "role", "subject", "sources", "types", "services");

  @Command(description = "List the keys, without their secrets.")
  void list(@Mixin HubConnectionOptions connection, @Mixin CliResultPrinter output)
      throws IOException, InterruptedException {
    List<JsonNode> keys = connection.open().list("/v1/keys");
    output.print(
        JSON.valueToTree(Map.of("items", keys)), () -> TerminalFormatter.table(COLUMNS, keys));
  }

  @Command(description = "Give a key a new secret, and print it this once.")
  void rotate(
      @Parameters(paramLabel = "ID") String id,
      @Option(
              names = "--grace",
              paramLabel = "TIME",
              defaultValue = "0s",
              description = "How long the old secret still works, such as '1 hour' (default: 0s).")
          String grace,
      @Mixin HubConnectionOptions connection,
      @Mixin CliResultPrinter output)
      throws IOException, InterruptedException {
    String route = path("/v1/keys/%s/rotations", id);
    JsonNode key = connection.open().post(route, Map.of("grace", grace));
    output.print(key, () -> TerminalFormatter.cell(key.path("key")));
    Path file = connection.keyFile().orElse(null);
    if (file != null && id.equals("admin")) {
      Files.writeString(file, key.path("key").asString() + "\n");
      output.remark("It is saved in " + file);
    }
  }

  @Command(description = "Revoke a key.")
  void revoke(
      @Parameters(paramLabel = "ID") String id,
      @Mixin HubConnectionOptions connection,
      @Mixin CliResultPrinter output)
      throws IOException, InterruptedException {
    connection.open().delete(path("/v1/keys/%s", id));
    output.print(
        JSON.createObjectNode().put("revoked", id), () -> "Revoked " + TerminalFormatter.safe(id));
  }

  /** Prints only the secret on standard output, so that a script can capture it. */
  @Command(name = "create", description = "Create a key, and print it this once.")
  static final class Create implements Callable<Integer> {
    @Mixin HubConnectionOptions connection = new HubConnectionOptions();
    @Mixin CliResultPrinter output = new CliResultPrinter();

    @Parameters(paramLabel = "NAME", description = "What the key is for.")
    String name = "";

    @Option(
        names = "--role",
        required = true,
        paramLabel = "ROLE",
        description = "admin, partner, device, issuer, agent or monitor.")
    String role = "";

    @Option(names = "--subject", paramLabel = "TYPE/ID", description = "Whom it speaks for.")
    @Nullable String subject;

    @Option(names = "--site", paramLabel = "SITE", description = "The site that it belongs to.")
    @Nullable String site;

    @Option(
        names = {"--sources", "--source"},
        split = ",",
        paramLabel = "NAME",
        description = "What it may write to.")
    @Nullable List<String> sources;

    @Option(
        names = {"--types", "--type"},
        split = ",",
        paramLabel = "NAME",
        description = "What it may read.")
    @Nullable List<String> types;

    @Option(
        names = {"--services", "--service"},
        split = ",",
        paramLabel = "NAME",
        description = "What it may use.")
    @Nullable List<String> services;

    @Option(
        names = "--frames",
        split = ",",
        paramLabel = "SOURCE",
        description = "Whose camera frames it may ask for.")
    @Nullable List<String> frames;

    @Option(names = "--manage-self", description = "Let it correct, erase and purge its subject.")
    @Nullable Boolean manageSelf;

    @Override
    public Integer call() throws IOException, InterruptedException {
      var body = new LinkedHashMap<String, @Nullable Object>();
      body.put("name", name);
      body.put("role", role);
      body.put("subject", subject);
      body.put("site", site);
      body.put("sources", sources);
      body.put("types", types);
      body.put("services", services);
      body.put("frames", frames);
      body.put("manageSelf", manageSelf);
      body.values().removeIf(Objects::isNull);
      JsonNode made = connection.open().post("/v1/keys", body);
      if (!output.json) {
        String id = made.path("id").asString();
        output.remark("Created key " + id + ". It is shown only this once:");
      }
      output.print(made, () -> TerminalFormatter.cell(made.path("key")));
      return 0;
    }
  }
}
