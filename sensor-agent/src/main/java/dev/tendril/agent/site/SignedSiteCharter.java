package dev.tendril.agent.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.SiteCharter;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.util.Base64;

/** A site's configuration, signed by its certificate authority so peers cannot forge it. */
public record SignedSiteCharter(String json, String signature) {
  SiteCharter charter() {
    return JsonMappers.TEXT.readValue(json, SiteCharter.class);
  }

  boolean isBy(PublicKey authority) {
    try {
      Signature check = Signature.getInstance(SiteCharter.SIGNING);
      check.initVerify(authority);
      check.update(json.getBytes(UTF_8));
      return check.verify(Base64.getDecoder().decode(signature));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }
}
