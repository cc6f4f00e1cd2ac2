package dev.tendril.agent;

import dev.tendril.agent.alerts.Alerts;
import dev.tendril.agent.camera.Cameras;
import dev.tendril.agent.inputs.Inputs;
import dev.tendril.agent.inputs.Uploads;
import dev.tendril.agent.mesh.Mesh;
import dev.tendril.agent.outbox.Receptions;
import dev.tendril.agent.outbox.Relay;
import dev.tendril.agent.page.WorkerPage;
import dev.tendril.agent.pushdown.TaskFeed;
import dev.tendril.agent.running.Kit;
import dev.tendril.agent.running.Part;
import dev.tendril.agent.site.Credentials;
import dev.tendril.agent.site.Site;
import dev.tendril.agent.tasks.Tasks;
import dev.tendril.agent.topology.Registration;
import dev.tendril.agent.topology.Reporter;
import dev.tendril.agent.topology.StatusRoutes;
import dev.tendril.agent.witness.Witness;
import java.util.function.Consumer;

/** The agent's features, in the order in which they are built and started. */
final class Parts {
  private Parts() {}

  static void build(Kit kit, Consumer<Part> add) {
    add.accept(new StatusRoutes(kit));
    add.accept(new WorkerPage(kit));
    Receptions receptions = new Receptions(kit);
    add.accept(receptions);
    add.accept(new Relay(kit, receptions));
    add.accept(new Uploads(kit, receptions));
    Site site = new Site(kit);
    add.accept(site);
    Mesh mesh = new Mesh(kit);
    add.accept(mesh);
    add.accept(new Credentials(kit, site, mesh::join));
    add.accept(new Inputs(kit));
    add.accept(new Registration(kit));
    add.accept(new Reporter(kit));
    add.accept(new Alerts(kit, site, mesh.replica(), mesh.solitary()));
    TaskFeed tasks = new TaskFeed(kit);
    add.accept(tasks);
    Tasks uploaded = new Tasks(kit);
    add.accept(uploaded);
    tasks.onUploads(uploaded::install);
    Cameras cameras = new Cameras(kit, uploaded);
    add.accept(cameras);
    Witness witness = new Witness(kit, cameras.all());
    add.accept(witness);
    tasks.onUploads(witness::hear);
  }
}
