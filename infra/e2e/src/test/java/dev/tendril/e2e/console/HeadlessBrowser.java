package dev.tendril.e2e.console;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.InstalledPrograms;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestPorts;
import dev.tendril.testkit.Await;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/**
 * Headless Chromium, driven by what a person reads on the page. After each test it checks that the
 * page logged no error, and called no host but those that the test has named.
 */
final class HeadlessBrowser implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  /** Silenced: Selenium warns about missing DevTools bindings, which these tests do not use. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  private final Set<String> origins = new HashSet<>();
  private final Set<String> expectedErrors = new HashSet<>();
  private final List<Map<String, Object>> pageScripts = new ArrayList<>();
  private ChromeDriver driver;

  @Override
  public void beforeAll(ExtensionContext context) {
    SELENIUM.setLevel(Level.SEVERE);
    var options =
        new ChromeOptions()
            .setBinary(InstalledPrograms.require("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-first-run",
                "--no-proxy-server",
                "--force-prefers-reduced-motion",
                "--window-size=1440,1000",
                // A call to another host still shows in the log, but cannot leave.
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE", "performance", "ALL"));
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(InstalledPrograms.require("chromedriver"))
            .usingPort(TestPorts.free())
            .withTimeout(Await.USUAL);
    driver = new ChromeDriver(service.build(), options);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (context.getExecutionException().isPresent()) {
      Path picture =
          ProjectFiles.file(
              "infra/e2e/target/" + context.getRequiredTestMethod().getName() + ".png");
      Files.write(picture, driver.getScreenshotAs(OutputType.BYTES));
    }
    pageScripts.forEach(script -> devTools("Page.removeScriptToEvaluateOnNewDocument", script));
    pageScripts.clear();
    leave();
    List<String> errors =
        log("browser").filter(error -> expectedErrors.stream().noneMatch(error::matches)).toList();
    List<String> called =
        log("performance")
            .map(entry -> ApiClient.JSON.readTree(entry).path("message"))
            .filter(event -> event.path("method").asString().equals("Network.requestWillBeSent"))
            .map(event -> event.at("/params/request/url").asString())
            .filter(url -> url.matches("(http|ws).*"))
            .map(url -> url.replaceFirst("(//[^/]*).*", "$1"))
            .distinct()
            .toList();
    Set<String> allowed = Set.copyOf(origins);
    allowed.forEach(
        origin ->
            devTools(
                "Storage.clearDataForOrigin", Map.of("origin", origin, "storageTypes", "all")));
    origins.clear();
    expectedErrors.clear();
    assertThat(errors).as("Errors in the browser's console").isEmpty();
    assertThat(called).as("Hosts called").isSubsetOf(allowed);
    assertThat(called.isEmpty()).as("The log of requests is empty").isEqualTo(allowed.isEmpty());
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (driver != null) {
      driver.quit();
    }
  }

  /** Lets the page call this hub or agent. */
  void allow(URI node) {
    origins.add(node.getScheme() + "://" + node.getAuthority());
  }

  /** Chromium logs an error for each failed request. This ignores those to the given address. */
  void expectFailuresOf(Object address) {
    expectedErrors.add("\\Q" + address + "\\E\\S* - Failed to load resource: .*");
  }

  void open(Object address) {
    allow(URI.create(address.toString()));
    driver.get(address.toString());
  }

  /** Runs a script before those of each page, until the test ends. */
  void beforeEachPage(String script) {
    pageScripts.add(
        driver.executeCdpCommand(
            "Page.addScriptToEvaluateOnNewDocument", Map.of("source", script)));
  }

  void setPermission(String name, String setting) {
    devTools(
        "Browser.setPermission", Map.of("permission", Map.of("name", name), "setting", setting));
  }

  void reload() {
    driver.navigate().refresh();
  }

  String window() {
    return driver.getWindowHandle();
  }

  /** Opens another window, so that the present page stays visible. */
  String newWindow() {
    return driver.switchTo().newWindow(WindowType.WINDOW).getWindowHandle();
  }

  void turnTo(String window) {
    driver.switchTo().window(window);
  }

  /** Leaves every page, so that none calls a hub that is about to stop. */
  void leave() {
    for (String window : driver.getWindowHandles()) {
      driver.switchTo().window(window).get("about:blank");
    }
  }

  void standAt(double lat, double lon) {
    setPermission("geolocation", "granted");
    devTools(
        "Emulation.setGeolocationOverride",
        Map.of("latitude", lat, "longitude", lon, "accuracy", 5));
  }

  /**
   * Clicks the button, link or switch whose words or label begin so; in a dialog, if one is open.
   */
  void click(String name) {
    use(control(name), control -> hit(control, control::click));
  }

  /** The clicks carry their count, so they are a double click however slow the machine is. */
  void doubleClick(String name) {
    String middle =
        """
        arguments[0].scrollIntoView({ block: "center" });
        const { x, y, width, height } = arguments[0].getBoundingClientRect();
        return [x + width / 2, y + height / 2];
        """;
    use(
        control(name),
        control -> {
          List<?> place = (List<?>) script(middle, control);
          hit(control, () -> clickAt(place, 1));
          clickAt(place, 2);
        });
  }

  /**
   * A click goes to a place, so it misses if something that loads meanwhile moves the element. This
   * then keeps the click from the page and fails, so that the caller can aim again.
   */
  private void hit(WebElement element, Runnable click) {
    String watch =
        """
        const [element] = arguments;
        window.missed = true;
        removeEventListener("click", window.judgeClick, true);
        window.judgeClick = (event) => {
          window.missed = !element.contains(event.target);
          if (window.missed) {
            event.preventDefault();
            event.stopPropagation();
          }
        };
        addEventListener("click", window.judgeClick, { capture: true, once: true });
        """;
    script(watch, element);
    click.run();
    // The click may be loading another page, which has no such flag.
    Object missed =
        onLivePage().until(() -> script("return window.missed === true"), Objects::nonNull);
    assertThat(missed).as("The click missed").isEqualTo(false);
  }

  private void clickAt(List<?> place, int count) {
    for (String type : List.of("mousePressed", "mouseReleased")) {
      var event = new HashMap<String, Object>(Map.of("x", place.get(0), "y", place.get(1)));
      event.putAll(Map.of("type", type, "button", "left", "clickCount", count));
      devTools("Input.dispatchMouseEvent", event);
    }
  }

  /** Replaces the text of the field with this label. */
  void type(String label, String text) {
    use(field(label), field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text));
  }

  void choose(String label, String option) {
    use(field(label) + "/option[starts-with(., \"" + option + "\")]", WebElement::click);
  }

  void upload(Path file) {
    use("//input[@type='file']", input -> input.sendKeys(file.toString()));
  }

  /** Clicks the middle of what a CSS selector finds. */
  void clickMiddle(String selector) {
    use(
        By.cssSelector(selector),
        element -> hit(element, new Actions(driver).moveToElement(element).click()::perform));
  }

  /** Sends keys to whatever has the focus. */
  void press(CharSequence... keys) {
    driver.switchTo().activeElement().sendKeys(keys);
  }

  /** Presses Tab until the focus is on the control of this name. */
  void tabTo(String name) {
    eventually()
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              new Actions(driver).sendKeys(Keys.TAB).perform();
              return script(
                  "return document.activeElement.ariaLabel ?? document.activeElement.innerText");
            },
            focused -> name.equals(focused.toString().strip()));
  }

  /** The visible text of all that a CSS selector finds, with single spaces. */
  String text(String selector) {
    String all =
        "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText).join(' ')";
    return script(all, selector).toString().replaceAll("\\s+", " ").strip();
  }

  /** Waits until all these texts show there at once. */
  void sees(String selector, String... texts) {
    onLivePage().untilAsserted(() -> assertThat(text(selector)).contains(texts));
  }

  void seesNo(String selector) {
    eventually().until(() -> driver.findElements(By.cssSelector(selector)).isEmpty());
  }

  Object script(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  private static String control(String name) {
    String words =
        "starts-with(normalize-space(), \"%1$s\") or starts-with(@aria-label, \"%1$s\")"
            .formatted(name);
    return "//*[self::a or self::button or self::summary or self::label][not(@disabled)][not(input[@disabled])]["
        + words
        + "]";
  }

  private static String field(String label) {
    return "//*[self::input or self::textarea or self::select][@aria-label=\"%1$s\" or ../span[1]=\"%1$s\"]"
        .formatted(label);
  }

  /** Looks only in the topmost dialog, if one is open. */
  private void use(String xpath, Consumer<WebElement> action) {
    use(By.xpath("((//dialog)[last()] | //body[not(.//dialog)])" + xpath), action);
  }

  /** Waits for the element to be there, and to take the action. */
  private void use(By element, Consumer<WebElement> action) {
    onLivePage().untilAsserted(() -> action.accept(driver.findElement(element)));
  }

  /** A wait that goes on if the page replaces an element, or is itself replaced. */
  private static ConditionFactory onLivePage() {
    return eventually().ignoreExceptionsInstanceOf(WebDriverException.class);
  }

  private void devTools(String command, Map<String, Object> parameters) {
    driver.executeCdpCommand(command, parameters);
  }

  private Stream<String> log(String name) {
    return driver.manage().logs().get(name).getAll().stream().map(LogEntry::getMessage);
  }
}
