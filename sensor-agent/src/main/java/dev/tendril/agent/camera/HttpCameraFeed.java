package dev.tendril.agent.camera;

import dev.tendril.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads snapshots or an MJPEG stream over HTTP. Uses {@code HttpURLConnection} because the newer
 * {@code HttpClient} has neither Digest authentication nor a read timeout.
 */
final class HttpCameraFeed implements CameraFeed {
  private static final int TIMEOUT_MILLIS = 30_000;

  private final URI address;
  private final boolean stream;
  private final UrlAuthenticator login;
  private volatile @Nullable HttpURLConnection open;

  /** Sends the URL's password once per connection: cameras lock an account after failed logins. */
  private static final class UrlAuthenticator extends Authenticator {
    private final String @Nullable [] parts;
    private boolean offered;

    UrlAuthenticator(@Nullable String userInfo) {
      parts =
          userInfo == null ? null : (userInfo + (userInfo.contains(":") ? "" : ":")).split(":", 2);
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      if (parts == null || offered || getRequestorType() != RequestorType.SERVER) {
        return null;
      }
      offered = true;
      return new PasswordAuthentication(parts[0], parts[1].toCharArray());
    }
  }

  HttpCameraFeed(String url, boolean stream) {
    this.stream = stream;
    try {
      address = new URI(url);
    } catch (URISyntaxException e) {
      throw notAnAddress();
    }
    if (address.getHost() == null || !String.valueOf(address.getScheme()).matches("(?i)https?")) {
      throw notAnAddress();
    }
    login = new UrlAuthenticator(address.getUserInfo());
  }

  @Override
  public void run(Consumer<byte[]> frames) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    login.offered = false;
    connection.setAuthenticator(login);
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    open = connection;
    try {
      int status = connection.getResponseCode();
      if (status != 200) {
        throw new BadInputException("The camera answered %d.%s".formatted(status, hint(status)));
      }
      InputStream in = connection.getInputStream();
      String type = String.valueOf(connection.getContentType()).toLowerCase(Locale.ROOT);
      if (!stream && !type.startsWith("multipart/")) {
        frames.accept(CameraImageReader.read(in));
      } else if (JpegStreamSplitter.split(in, frames) == 0) {
        throw new BadInputException("The camera's answer has no JPEG picture in it.");
      }
    } finally {
      open = null;
      connection.disconnect();
    }
  }

  /** Disconnects on a new thread, since disconnecting can block until a read times out. */
  @Override
  public void disconnect() {
    HttpURLConnection connection = open;
    if (connection != null) {
      Thread cutter = new Thread(connection::disconnect, "camera disconnect");
      cutter.setDaemon(true);
      cutter.start();
    }
  }

  private static String hint(int status) {
    if (status == 401) {
      return " Write its user and password into the address: http://user:password@host/...";
    }
    return status / 100 == 3 ? " Redirects are not followed: give the final address." : "";
  }

  private static BadInputException notAnAddress() {
    return new BadInputException(
        "Its address must be an http or https URL. In a password, write @ as %40 and so on.");
  }
}
