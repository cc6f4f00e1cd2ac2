package dev.tendril.platform.clients;

import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.annotation.PutExchange;

@HttpExchange("http://lifelog/internal")
public interface LifelogServiceClient {
  @GetExchange("/catalog")
  TypeCatalog catalog();

  /** Returns the type, which is created if it does not exist. */
  @PutExchange("/types/{name}")
  SubjectType obtainType(@PathVariable String name);
}
